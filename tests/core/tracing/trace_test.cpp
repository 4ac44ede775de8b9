// From a tracer's records to the split of the time. The records are constructed.
#include "core/diagnosis/diagnosis.hpp"
#include "core/program/breakdown.hpp"
#include "core/storage/session_file.hpp"
#include "core/tracing/kernel_names.hpp"
#include "core/tracing/trace_builder.hpp"

#include <gmock/gmock.h>

#include <numeric>

namespace gpuwb::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using Kind = OperationKind;

constexpr const char* pytorch_kernel = "_ZN2at6native18elementwise_kernelEv";

/// One log, whose times are in milliseconds from the program's start.
class Records : public testing::Test {
protected:
    static std::uint64_t ns(double ms) { return static_cast<std::uint64_t>(ms * 1e6); }

    void add(Kind kind, const std::string& name, double begin_ms, double end_ms) {
        const auto [entry, is_new] = numbers.try_emplace(name, numbers.size() + 1);
        if (is_new) {
            builder.add(log, {.name = entry->second, .type = trace_log::RecordType::name}, name,
                        end_ms / 1e3);
        }
        builder.add(log,
                    {.begin_ns = ns(begin_ms), .end_ns = ns(end_ms), .name = entry->second, .kind = kind}, {},
                    end_ms / 1e3);
    }

    Breakdown finish(double end_ms) {
        builder.finish(end_ms / 1e3);
        return breakdown_of(builder.trace());
    }

    /// The warnings about the finished trace, as saved and read back.
    std::vector<std::string> warnings() {
        Session session;
        session.watch = {{"./app"}, builder.trace().total().span, 0};
        session.trace = builder.trace();
        std::vector<std::string> ids;
        for (const Finding& finding : diagnose(decode_session(encode_session(session), "trace")).findings) {
            if (finding.severity == Severity::warning) {
                ids.push_back(finding.id);
            }
        }
        return ids;
    }

    /// A program that runs for `start_ms` before its 0.2 s of kernels.
    void add_late_work(const std::string& kernel, double start_ms) {
        add(Kind::context, "open", start_ms - 10, start_ms);
        for (int i = 0; i < 20; ++i) {
            add(Kind::kernel, kernel, start_ms + 10 * i, start_ms + 10 * (i + 1));
        }
        finish(start_ms + 200);
    }

    TraceBuilder builder{0, 0};
    std::uint64_t log = builder.open_log("CUDA", 1);
    std::map<std::string, std::uint32_t> numbers;
};

TEST_F(Records, EachMomentCountsOnceInWhateverOrderTheyCome) {
    add(Kind::kernel, "second", 60, 90);
    add(Kind::kernel, "first", 40, 70);
    add(Kind::wait, "wait", 41, 90);
    add(Kind::build, "build", 30, 40);
    add(Kind::context, "open", 10, 30);
    const TimeSplit split = finish(100).total.split;
    EXPECT_NEAR(split[TimeUse::preparing], 0.01, 1e-6);
    EXPECT_NEAR(split[TimeUse::context], 0.02, 1e-6);
    EXPECT_NEAR(split[TimeUse::first_use], 0.01, 1e-6);
    EXPECT_NEAR(split[TimeUse::kernels], 0.05, 1e-6);
    EXPECT_NEAR(split[TimeUse::ending], 0.01, 1e-6);
    EXPECT_NEAR(std::reduce(split.seconds.begin(), split.seconds.end()), 0.1, 1e-6);
}

TEST_F(Records, BuildsThatStopForGoodAreTuning) {
    for (int step = 0; step < 200; ++step) {
        if (step < 20) {
            add(Kind::build, "build", 10.0 * step, 10.0 * step + 9);
        }
        add(Kind::kernel, "product", 10.0 * step + (step < 20 ? 9 : 0), 10.0 * step + 10);
    }
    const Breakdown breakdown = finish(2000);
    EXPECT_EQ(breakdown.tuning_builds, 19);
    EXPECT_EQ(breakdown.total.split[TimeUse::rebuilding], 0);
    EXPECT_NEAR(breakdown.seconds_in(TimePart::start_up), 0.18, 1e-3);
    EXPECT_NEAR(breakdown.steady_busy_share(), 1, 0.01);
}

TEST_F(Records, APauseBeforeALateNewKernelIsNoStartUp) {
    add(Kind::kernel, "first", 10, 510);
    add(Kind::kernel, "second", 2510, 2520);
    const Breakdown breakdown = finish(2520);
    EXPECT_NEAR(breakdown.total.split[TimeUse::host], 2, 1e-6);
    EXPECT_NEAR(breakdown.seconds_in(TimePart::start_up), 0.01, 1e-6);
}

TEST_F(Records, AllTheTimeBeforeALoadIsCompilingThoughTheTracerInterruptsIt) {
    add(Kind::kernel, "step", 0, 200);
    for (const double at_ms : {300.0, 400.0}) {
        builder.add(log,
                    {.begin_ns = ns(at_ms), .end_ns = ns(at_ms + 1), .type = trace_log::RecordType::tracer},
                    {}, 1);
    }
    add(Kind::load, "load", 500, 510);
    add(Kind::kernel, "step", 510, 710);
    finish(710);
    const TimeSplit split = builder.trace().total().split; // the breakdown takes one rebuild for tuning
    EXPECT_NEAR(split[TimeUse::rebuilding], 0.308, 1e-6);
    EXPECT_NEAR(split[TimeUse::tracer], 0.002, 1e-6);
    EXPECT_EQ(split[TimeUse::host], 0);
}

TEST_F(Records, TheProgramsOwnStartIsNoCompilingThoughALoadFollows) {
    builder.add(log, {.begin_ns = ns(100), .end_ns = ns(101), .type = trace_log::RecordType::tracer}, {}, 1);
    add(Kind::load, "load", 500, 510);
    add(Kind::kernel, "step", 510, 710);
    const TimeSplit split = finish(710).total.split;
    EXPECT_NEAR(split[TimeUse::preparing], 0.499, 1e-6);
    EXPECT_NEAR(split[TimeUse::first_use], 0.01, 1e-6);
}

TEST_F(Records, AShortFillHidesNoRebuildAndALongOneIsWorkLikeAKernel) {
    add(Kind::kernel, "step", 0, 200);
    add(Kind::build, "build", 200, 700);
    add(Kind::fill, "", 700, 700.01); // the first of its kind, which the kernel is not
    add(Kind::kernel, "step", 700.01, 900);
    add(Kind::fill, "", 900, 1000);
    const TimeSplit split = finish(1000).total.split;
    EXPECT_NEAR(split[TimeUse::rebuilding], 0.5, 1e-6);
    EXPECT_NEAR(split[TimeUse::kernels], 0.5, 1e-6);
}

TEST_F(Records, ImportingAFrameworkStarvesNoGpu) {
    add_late_work(pytorch_kernel, 5000);
    ASSERT_EQ(builder.trace().framework, "pytorch");
    EXPECT_THAT(warnings(), testing::Not(Contains("gpu-starved")));
}

TEST_F(Records, ANativeProgramThatTakesAsLongAsAnImportDoesStarveIt) {
    add_late_work("step", 5000);
    EXPECT_THAT(warnings(), Contains("gpu-starved"));
}

TEST_F(Records, AFrameworksStartThatNoImportExplainsDoesStarveIt) {
    add_late_work(pytorch_kernel, 30'000);
    EXPECT_THAT(warnings(), Contains("gpu-starved"));
}

TEST_F(Records, RefusedLaunchesAreCountedAndWarnOnlyIfTheyAreMost) {
    const auto refuse = [&] { builder.add(log, {.type = trace_log::RecordType::refused_launch}, {}, 1); };
    add(Kind::kernel, "step", 0, 500);
    add(Kind::kernel, "step", 500, 1000);
    finish(1000);
    refuse();
    refuse();
    EXPECT_THAT(warnings(), IsEmpty());
    refuse();
    EXPECT_THAT(warnings(), ElementsAre("failed-launches"));
    EXPECT_EQ(builder.trace().refused_launches, 3);
    EXPECT_THAT(builder.trace().gaps, IsEmpty());
}

TEST_F(Records, EachWaitAfterASmallCopyCountsEvenBeforeAnyKernel) {
    for (int i = 0; i < 641; ++i) {
        add(Kind::wait, "wait", i, i + 0.9);
        add(Kind::upload, "", i + 0.4, i + 0.5);
    }
    const TraceSlice total = finish(641).total;
    EXPECT_EQ(total.needless_waits.count, 640);
    EXPECT_NEAR(total.split[TimeUse::waiting], 0.512, 0.001);
}

TEST_F(Records, AJobOfDaysWithNoEndOfNamesKeepsItsSumsAndABoundedSize) {
    constexpr int kernels = 60'000;
    for (int i = 0; i < kernels; ++i) {
        add(Kind::kernel, "k" + std::to_string(i % 5000) + "x", 5000.0 * i, 5000.0 * i + 4000);
        builder.catch_up(5.0 * i + 4);
    }
    EXPECT_NEAR(finish(5000.0 * kernels).total.split[TimeUse::kernels], 4.0 * kernels, 1e-2);
    const ProgramTrace trace = builder.trace();
    EXPECT_EQ(trace.total().launches, kernels);
    EXPECT_LE(trace.slices.size(), 512);
    EXPECT_EQ(trace.operations.size(), 2001);
    EXPECT_EQ(trace.events.size(), 40'000);
    EXPECT_TRUE(trace.events_left_out);
    EXPECT_NEAR(trace.events.back().span.end_s, 5.0 * kernels - 1, 1e-3);
}

// The symbols are from cuBLAS 13.0.
TEST(KernelNames, AreShortAndSayWhetherAProductIsUnalignedOrOld) {
    const std::string narrow =
        "_ZN7cutlass7Kernel2I57cutlass_80_tensorop_s16816gemm_f16_128x128_32x4_nn_align2EEvNT_6ParamsE";
    EXPECT_EQ(short_kernel_name(narrow),
              "Kernel2<cutlass_80_tensorop_s16816gemm_f16_128x128_32x4_nn_align2>");
    EXPECT_EQ(gemm_traits_of(narrow), (GemmTraits{.unaligned = true, .generation = 80}));
    EXPECT_EQ(gemm_traits_of("ampere_fp16_s1688gemm_fp16_256x64_ldg8_relu_f2f_nt"),
              GemmTraits{.generation = 80});
    EXPECT_EQ(gemm_traits_of("volta_h884gemm_64x64_ldg8_tt"), GemmTraits{.generation = 70});
    for (const char* at_its_best :
         {"ampere_cgemm_32x64_cc",
          "cutlass3x_sm100_simt_sgemm_f32_f32_f32_f32_f32_64x64x16_1x1x1_3_ntn_align1_ptr_array",
          "cutlass3x_sm100_tensorop_c256x64x16_9xbf16gemm_cf32_cf32_cf32_cf32_cf32_256x64x32_0_ttn_align2_"
          "2sm_ptr_array",
          "sm89_xmma_gemm_e5m2e4m3bf16_e5m2e4m3f32_f32_tn_n_tilesize64x64x64_stage4_warpsize2x2x1_"
          "tensor16x8x32",
          "_ZN7cutlass7Kernel2I50cutlass_80_tensorop_gz884gemm_16x32_16x3_hh_align1EEvNT_6ParamsE"}) {
        EXPECT_EQ(gemm_traits_of(at_its_best), GemmTraits{}) << at_its_best;
    }
}

TEST_F(Records, ATraceIsReadBackWholeAlsoWithASliceThatHasNoTimeYet) {
    add(Kind::launch, "launch", 1, 2);
    add(Kind::kernel, "first", 2, 5);
    add(Kind::wait, "wait", 3, 6);
    builder.add(log, {.begin_ns = ns(5), .end_ns = ns(6), .estimated = 1}, {}, 1);
    finish(7);
    EXPECT_EQ(builder.trace().estimated_kernels, 1);
    for (const ProgramTrace& trace : {builder.trace(), ProgramTrace{.slices = {{.span = {0, 0}}}}}) {
        Session session;
        session.watch = {{"./app"}, {0, 1}, 0};
        session.trace = trace;
        EXPECT_EQ(decode_session(encode_session(session), "trace").trace, trace);
    }
}

} // namespace
} // namespace gpuwb::test
