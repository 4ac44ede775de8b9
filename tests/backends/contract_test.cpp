// What every backend must do, checked on every device present. A backend with no device skips, with its
// reason.
#include "backends/api/pattern.hpp"
#include "contract.hpp"
#include "core/measure/aggregation_problem.hpp"
#include "core/measure/gemm_problem.hpp"
#include "core/measure/latency_problems.hpp"
#include "core/measure/transfer_problem.hpp"
#include "core/model/text.hpp"

namespace gpuwb {
namespace {

using testing::Each;
using testing::Gt;

TEST_P(Contract, DescribesItsDevices) {
    for (const DeviceInfo& device : backend().inventory.devices) {
        EXPECT_THAT(device.id, testing::StartsWith(GetParam() + ":"));
        EXPECT_EQ(lowercase(device.api), GetParam());
        EXPECT_EQ(device.name, printable(trim(device.name)));
        EXPECT_FALSE(device.name.empty());
        EXPECT_GT(device.compute_units, 0);
        EXPECT_GT(device.max_buffer_bytes, 0);
        EXPECT_LE(device.max_buffer_bytes, device.memory_bytes);
    }
}

TEST_P(Contract, LaunchesStoreTheirTokens) {
    on_each_device([](const DeviceInfo& info, Bench& bench) {
        for (const char* mode : {"warm", "first-use", "empty", "profiled", "spinning", "blocking",
                                 info.has(Capability::flush) ? "flushed" : "warm"}) {
            for (const std::uint64_t size : {std::uint64_t{4}, std::uint64_t{4099}, 8 * mib}) {
                expect_verified(bench, "latency", {{"mode", mode}, {"size", size}});
            }
        }
    });
}

TEST_P(Contract, BatchesChasesAndScramblesAreExact) {
    on_each_device([](const DeviceInfo& info, Bench& bench) {
        for (const std::uint64_t depth : {1, 37}) {
            expect_verified(bench, "latency", {{"mode", "batched"}, {"depth", depth}});
            expect_verified(bench, "latency",
                            {{"mode", info.has(Capability::graphs) ? "graph" : "batched"}, {"depth", depth}});
        }
        for (const std::uint64_t size : std::to_array<std::uint64_t>({128, 4099, mib + 4})) {
            expect_verified(bench, "latency", {{"mode", "crossover"}, {"size", size}});
        }
        // A walk is checked by itself: on a busy CPU, the difference of two times need not be positive.
        const Chain chain(mib + 128);
        const ChaseSpec spec = chain.spec(false);
        EXPECT_EQ(element<std::uint32_t>(run_once(bench, *bench.prepare(spec)), 0),
                  chain.after(2 * spec.lead_steps + spec.steps));
    });
}

TEST_P(Contract, EachPatternPassFindsThePlantedBitAndNoOther) {
    on_each_device([](const DeviceInfo&, Bench& bench) {
        for (const std::uint64_t bytes : std::to_array<std::uint64_t>({16, 4112, 8 * mib + 16})) {
            const auto workload = bench.prepare(PatternSpec{.bytes = bytes, .seed = 7});
            for (std::uint32_t pass = 0; pass < 6; ++pass) {
                EXPECT_EQ(element<std::uint32_t>(run_once(bench, *workload), 0), pass) << bytes;
            }
        }
    });
}

TEST_P(Contract, ASoakFindsNothingWrong) {
    on_each_device([](const DeviceInfo&, Bench& bench) {
        expect_verified(bench, "soak", {{"seconds", 1U}, {"round", 1U}, {"cover", 8 * mib}});
    });
}

TEST_P(Contract, TheRoundTripContainsTheEnqueueCall) {
    on_each_device([](const DeviceInfo&, Bench& bench) {
        std::array<Timing, 20> timings;
        bench.prepare(LaunchSpec{.buffer_bytes = 64})->take(timings, 1);
        for (const Timing& timing : timings) {
            EXPECT_GT(timing.enqueue_s, 0);
            EXPECT_GE(timing.round_trip_s, timing.enqueue_s);
        }
    });
}

TEST_P(Contract, TransfersAreExactAtAnySize) {
    on_each_device([](const DeviceInfo&, Bench& bench) {
        for (const std::uint64_t size :
             std::to_array<std::uint64_t>({1, 17, 4099, 32 * kib, 64 * kib + 16, 3 * mib + 5})) {
            for (const std::string& direction : all_names<Direction>()) {
                for (const std::string& memory : all_names<HostMemory>()) {
                    expect_verified(bench, "bandwidth",
                                    {{"direction", direction}, {"memory", memory}, {"size", size}});
                }
            }
            expect_verified(bench, "bandwidth",
                            {{"direction", "copy"}, {"engine", "kernel"}, {"size", size}});
        }
    });
}

TEST_P(Contract, ASmallReadCountsTheBytesOfAllItsPasses) {
    on_each_device([](const DeviceInfo& info, Bench& bench) {
        const Measurement measurement =
            find_experiment("bandwidth")->measure({{"direction", "read"}, {"size", mib}}, bench);
        const std::uint32_t passes = read_passes(info, mib);
        EXPECT_EQ(measurement.passes, passes);
        // By that count, the samples fit the time in which they were taken.
        double counted_s = 0;
        for (const double rate : measurement.metrics.at(0).samples) {
            counted_s += static_cast<double>(measurement.repeats * passes * mib) / rate;
        }
        EXPECT_LE(counted_s, measurement.span.length_s());
    });
}

TEST_P(Contract, TransfersPassFourGibibytes) {
    const auto is_large_gpu = [](const DeviceInfo& info) {
        return !info.shares_host_memory && info.max_buffer_bytes >= 16 * gib;
    };
    if (std::ranges::none_of(backend().inventory.devices, is_large_gpu)) {
        GTEST_SKIP() << "needs a GPU that allows buffers of 16 GiB";
    }
    on_each_device([&](const DeviceInfo& info, Bench& bench) {
        if (is_large_gpu(info)) {
            expect_verified(bench, "bandwidth", {{"direction", "read"}, {"size", 4 * gib + 20}});
        }
    });
}

TEST_P(Contract, SpoilingReachesTheOutput) {
    on_each_device([](const DeviceInfo&, Bench& bench) {
        const auto data = random_bytes(4096);
        const GemmShape shape{.m = 8, .n = 8, .k = 8};
        const GemmOperands operands = make_operands(shape, Fill::random);
        const AggregationProblem problem(100, 4, KeyDistribution::uniform);
        std::vector<std::unique_ptr<Workload>> workloads;
        workloads.push_back(bench.prepare(LaunchSpec{.buffer_bytes = 64}));
        workloads.push_back(bench.prepare(operands.spec(shape)));
        workloads.push_back(bench.prepare(problem.spec(Strategy::shared)));
        for (const Direction direction :
             {Direction::upload, Direction::download, Direction::both, Direction::read, Direction::write,
              Direction::copy, Direction::triad}) {
            workloads.push_back(bench.prepare(TransferSpec{direction, HostMemory::pinned, data.span()}));
        }
        const auto is_spoilt = [](std::span<const std::byte> output) {
            return std::ranges::all_of(
                output, [](std::byte byte) { return byte == std::byte{Workload::spoil_byte}; });
        };
        for (const auto& workload : workloads) {
            EXPECT_FALSE(is_spoilt(run_once(bench, *workload))) << workload->method();
            workload->spoil_output();
            EXPECT_TRUE(is_spoilt(bench.output_of(*workload))) << workload->method();
        }
    });
}

TEST_P(Contract, GemmIsRightInEveryLayoutAndShape) {
    on_each_device([](const DeviceInfo& info, Bench& bench) {
        using Sides = std::array<std::uint64_t, 3>;
        for (const auto& [m, n, k] : {Sides{1, 1, 1}, Sides{128, 128, 128}, Sides{129, 67, 35},
                                      Sides{5, 259, 17}, Sides{9, 7, 9001}}) {
            for (const char* layout : {"NN", "NT", "TN", "TT"}) {
                Params params{{"m", m},           {"n", n},         {"k", k},
                              {"layout", layout}, {"type", "fp32"}, {"fill", "random"}};
                expect_verified(bench, "gemm", params);
                if (info.has(Capability::gemm_library)) {
                    params["type"] = "fp16";
                    expect_verified(bench, "gemm", params);
                }
            }
        }
    });
}

void expect_exact_in_panels(Bench& bench, bool in_portable_library, std::uint64_t columns_per_launch) {
    for (const bool transposed : {false, true}) {
        const GemmShape shape{
            .m = 67, .n = 300, .k = 35, .transpose_a = transposed, .transpose_b = transposed};
        const GemmOperands operands = make_operands(shape, Fill::small_integers);
        GemmSpec spec = operands.spec(shape);
        spec.in_portable_library = in_portable_library;
        spec.columns_per_launch = columns_per_launch;
        const auto workload = bench.prepare(spec);
        workload->spoil_output();
        Timing timing;
        workload->take({&timing, 1}, 1);
        EXPECT_NO_THROW(check_exact_product(spec, bench.output_of(*workload))) << workload->method();
        EXPECT_EQ(workload->method().ends_with("3 launches"), columns_per_launch > 0) << workload->method();
    }
}

TEST_P(Contract, GemmIsRightWhenItIsSplit) {
    on_each_device(
        [](const DeviceInfo&, Bench& bench) { expect_exact_in_panels(bench, false, GemmSpec::column_step); });
}

TEST_P(Contract, ClblastIsRightWholeAndSplit) {
    if (!backend().inventory.devices.front().has(Capability::portable_gemm_library)) {
        GTEST_SKIP() << "needs CLBlast";
    }
    on_each_device([](const DeviceInfo&, Bench& bench) {
        expect_exact_in_panels(bench, true, 0);
        expect_exact_in_panels(bench, true, GemmSpec::column_step);
    });
}

TEST_P(Contract, AKernelSeesWhatTheHostHasJustWritten) {
    on_each_device([](const DeviceInfo& info, Bench& bench) {
        const std::vector<std::uint32_t> words(5 * HandoverSpec::stride, 3);
        try {
            const auto workload = bench.prepare(HandoverSpec{words, true});
            for (const std::uint32_t added : {5, 10}) {
                EXPECT_EQ(word_sum(run_once(bench, *workload)), 3 * words.size() + added);
            }
        } catch (const Unsupported& error) {
            EXPECT_EQ(info.vendor_id, vendor::nvidia) << error.what();
        }
    });
}

TEST_P(Contract, GemmIsRightInEveryTypeThatTheDeviceHas) {
    on_each_device([](const DeviceInfo& info, Bench& bench) {
        const Params usual{{"m", 144U},      {"n", 80U},       {"k", 4112U},
                           {"layout", "TN"}, {"type", "fp32"}, {"fill", "random"}};
        std::vector<Params> changes{
            {{"order", "row"}}, {{"algorithm", "search"}}, {{"type", "fp16"}, {"accumulator", "fp16"}}};
        for (const std::string& type : all_names<ElementType>()) {
            changes.push_back({{"type", type}});
        }
        std::size_t verified = 0;
        for (Params& params : changes) {
            params.insert(usual.begin(), usual.end());
            try {
                expect_verified(bench, "gemm", params);
                ++verified;
            } catch (const Unsupported& error) {
                EXPECT_THAT(info.name, testing::Not(testing::ContainsRegex(
                                           info.has(Capability::gemm_library) ? "H[12]00" : "^$")))
                    << error.what();
            }
        }
        EXPECT_GE(verified, 2);
        const Experiment& gemm = *find_experiment("gemm");
        const Measurement measurement = gemm.measure(usual, bench);
        EXPECT_TRUE(gemm.tiling({.point = {.params = usual}, .measurement = measurement}, info).has_value())
            << measurement.call.kernels.at(0).name;
    });
}

TEST_P(Contract, GemmIsColumnMajor) {
    on_each_device([](const DeviceInfo&, Bench& bench) {
        const std::array<float, 4> a{1, 2, 3, 4};
        const std::array<float, 4> b{5, 6, 7, 8};
        const auto product = [&](bool transpose_a) {
            const auto workload = bench.prepare(
                GemmSpec{{2, 2, 2, transpose_a}, std::as_bytes(std::span(a)), std::as_bytes(std::span(b))});
            return element<std::array<float, 4>>(run_once(bench, *workload), 0);
        };
        EXPECT_THAT(product(false), testing::ElementsAre(23, 34, 31, 46));
        EXPECT_THAT(product(true), testing::ElementsAre(17, 39, 23, 53));
    });
}

TEST_P(Contract, TheProbeReadsAClockOnNvidiaCardsAndNothingElsewhere) {
    on_each_device([](const DeviceInfo& info, Bench& bench) {
        const auto mhz = bench.probe_clock_mhz();
        EXPECT_EQ(mhz.has_value(), info.architecture.value_or("").starts_with("sm_"));
        EXPECT_THAT(mhz.value_or(1000), testing::AllOf(Gt(100), testing::Lt(4000)));
    });
}

TEST_P(Contract, StaysUsableAfterABufferThatDoesNotFit) {
    on_each_device([](const DeviceInfo& info, Bench& bench) {
        EXPECT_THROW(run_once(bench, *bench.prepare(LaunchSpec{.buffer_bytes = 4 * info.memory_bytes})),
                     Unsupported);
        expect_verified(bench, "latency", {{"mode", "warm"}, {"size", kib}});
    });
}

INSTANTIATE_TEST_SUITE_P(Backends, Contract, testing::ValuesIn(backend_names(plugin_folder())),
                         [](const auto& backend) { return backend.param; });

// A second card is rare, so the device is also its own destination, by every way that allows that.
TEST_P(Contract, CopiesToAPeerArriveWhole) {
    on_each_device([](const DeviceInfo& info, Bench& bench) {
        const RawArray<std::byte> data = random_bytes(3 * mib + 5);
        for (const DeviceInfo& other : backend().inventory.devices) {
            for (const bool through_host : {true, false}) {
                if (other.driver != info.driver) {
                    continue;
                }
                try {
                    const auto workload =
                        bench.prepare(PeerSpec{backend_index(other), through_host, data.span()});
                    workload->spoil_output();
                    EXPECT_FALSE(std::ranges::equal(bench.output_of(*workload), data.span()));
                    EXPECT_TRUE(std::ranges::equal(run_once(bench, *workload), data.span())) << other.id;
                } catch (const Unsupported& error) {
                    EXPECT_EQ(error.cause.kind, CauseKind::no_peer_access) << error.what();
                    EXPECT_FALSE(through_host);
                }
            }
        }
    });
}

} // namespace
} // namespace gpuwb
