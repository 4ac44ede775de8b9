#include "core/experiments/catalogue.hpp"
#include "core/experiments/compute/compute.hpp"
#include "core/experiments/gemm/gemm.hpp"
#include "core/views/roofline.hpp"
#include "tests/support/sessions.hpp"

#include <gmock/gmock.h>

namespace gpuwb::test {
namespace {

using compute::Peak;
using testing::ElementsAre;

class Roofline : public testing::Test {
protected:
    void add_rate(const std::string& test, Params params, double rate) {
        add_result(session, {test, "cuda:0", std::move(params)}, rate, "throughput", Unit::flop_per_second);
    }
    void add_peak(Peak peak, double rate) { add_rate("compute", {compute::key::peak(peak)}, rate); }
    void add_sweep(std::uint64_t intensity, double rate) {
        add_rate("compute", {compute::key::intensity(intensity)}, rate);
    }
    void add_product(ElementType type, double rate) { add_rate("gemm", gemm::square(3072, type), rate); }

    [[nodiscard]] Chart chart() const { return make_chart(session, diagnose(session), experiment, view); }
    [[nodiscard]] std::vector<std::string> names(SeriesStyle style) const {
        std::vector<std::string> all;
        for (const Series& series : chart().series) {
            if (series.style == style) {
                all.push_back(series.variant_label);
            }
        }
        return all;
    }
    /// The x and y of a series' first point.
    [[nodiscard]] std::pair<double, double> start_of(const std::string& name) const {
        for (const Series& series : chart().series) {
            if (series.variant_label == name) {
                return {series.points.at(0).x, series.points.at(0).y};
            }
        }
        return {};
    }

    Session session = empty_session();
    const Experiment& experiment = *find_experiment("compute");
    const View& view = experiment.views.front();
};

TEST_F(Roofline, PlacesOtherTestsPointsUnderTheMeasuredRoofs) {
    add_peak(Peak::fp32, 60e12);
    add_sweep(1, 3e12);
    add_sweep(64, 55e12);
    add_product(ElementType::fp32, 50e12);
    add_result(session, planned("aggregation", "cuda:0", {{"strategy", "auto"}}), 300e9, "throughput",
               Unit::rows_per_second);
    add_result(session, planned("aggregation", "cuda:0", {{"strategy", "host"}}), 1e8, "throughput",
               Unit::rows_per_second);
    add_result(session, upload("cuda:0", mib), 1e9);

    EXPECT_THAT(names(SeriesStyle::roof), ElementsAre("fp32 peak: 60.0 TFLOP/s", "memory: 3.00 TB/s"));
    EXPECT_THAT(names(SeriesStyle::marks), ElementsAre("GEMM, fp32", "Aggregation, integer"));
    EXPECT_EQ(start_of("fp32 peak: 60.0 TFLOP/s"), std::pair(20.0, 60e12));
    EXPECT_EQ(start_of("GEMM, fp32"), std::pair(2.0 * 3072 / (3 * 4), 50e12));
    EXPECT_EQ(start_of("Aggregation, integer"), std::pair(0.5, 1200e9));
    EXPECT_EQ(chart().series.back().points.size(), 1) << "only auto is placed";
    const Diagnosis diagnosis = diagnose(session);
    EXPECT_EQ(
        roofs_text(layers_of(session, diagnosis).at(0), experiment, view),
        "the fp32 peak is 60.0 TFLOP/s, and memory (3.00 TB/s) is the limit below 20 operations per byte");
}

TEST_F(Roofline, ProductsAboveTheFp32RoofGetARoofOfTheirOwn) {
    add_peak(Peak::fp32, 60e12);
    add_product(ElementType::fp16, 600e12);
    EXPECT_EQ(names(SeriesStyle::roof).at(1), "fp16, fastest seen: 600 TFLOP/s");
    add_peak(Peak::fp16, 120e12);
    EXPECT_EQ(names(SeriesStyle::roof).at(1), "fp16 on tensor cores, fastest seen: 600 TFLOP/s");

    session.devices.front().architecture = "sm_90";
    add_product(ElementType::bf16, 620e12);
    add_gpu_samples(session, session.duration_s, healthy_gpu());
    EXPECT_THAT(names(SeriesStyle::roof),
                ElementsAre("fp32 peak: 60.0 TFLOP/s",
                            "bf16, fp16 on tensor cores, the peak at 1980 MHz: 1.07 PFLOP/s"));
}

TEST_F(Roofline, ACardWithoutTensorCoresIsNotSaidToHaveThem) {
    add_peak(Peak::fp32, 10e12);
    add_peak(Peak::fp16, 20e12);
    add_product(ElementType::fp16, 18e12);
    EXPECT_THAT(names(SeriesStyle::roof), ElementsAre("fp32 peak: 10.0 TFLOP/s", "fp16 peak: 20.0 TFLOP/s"));
}

TEST_F(Roofline, NorIsOneThatComputesFp16ProductsAsFp32) {
    add_peak(Peak::fp32, 9e12);
    add_peak(Peak::fp16, 0.14e12);
    add_product(ElementType::fp16, 7e12);
    EXPECT_THAT(names(SeriesStyle::roof), ElementsAre("fp32 peak: 9.00 TFLOP/s"));
}

TEST_F(Roofline, ASlopeFromADisturbedPointSaysSo) {
    add_peak(Peak::fp32, 60e12);
    add_sweep(1, 1.5e12);
    add_gpu_samples(session, 1, healthy_gpu());
    GpuSample shared = healthy_gpu();
    shared.others = {{"python", 0.5}};
    add_gpu_samples(session, 2, shared);
    EXPECT_THAT(names(SeriesStyle::roof),
                ElementsAre("fp32 peak: 60.0 TFLOP/s", "memory (disturbed): 1.50 TB/s"));
    const Diagnosis diagnosis = diagnose(session);
    EXPECT_THAT(roofs_text(layers_of(session, diagnosis).at(0), experiment, view),
                testing::HasSubstr("(1.50 TB/s, disturbed)"));
}

TEST_F(Roofline, DrawsNothingThatWasNotMeasured) {
    add_product(ElementType::fp32, 50e12);
    EXPECT_THAT(chart().series, testing::IsEmpty());
    add_peak(Peak::fp32, 60e12);
    add_sweep(512, 58e12); // which says nothing of the memory
    EXPECT_THAT(names(SeriesStyle::roof), ElementsAre("fp32 peak: 60.0 TFLOP/s"));
}

} // namespace
} // namespace gpuwb::test
