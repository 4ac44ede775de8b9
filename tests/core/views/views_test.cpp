#include "core/experiments/catalogue.hpp"
#include "core/views/chart.hpp"
#include "core/views/headlines.hpp"
#include "core/views/table.hpp"
#include "core/views/timeline.hpp"
#include "tests/support/sessions.hpp"

#include <gmock/gmock.h>

namespace gpuwb::test {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using testing::Pair;

Chart chart_of(const Session& session, const std::string& test, const std::string& title) {
    const Experiment& experiment = *find_experiment(test);
    const auto place = std::ranges::find(experiment.views, title, &View::title) - experiment.views.begin();
    return make_chart(session, diagnose(session), experiment, experiment.views.at(place));
}

Figure only_figure(const Session& session) {
    return headlines(session, diagnose(session)).at(0).figures.at(0);
}

Point gemm(std::uint64_t m, std::uint64_t n, const std::string& layout) {
    return {"gemm",
            "cuda:0",
            {{"m", m}, {"n", n}, {"k", m}, {"layout", layout}, {"type", "fp16"}, {"fill", "random"}}};
}

TEST(Charts, ASweepHasASeriesPerDeviceAndVariant) {
    Session session = empty_session();
    add_result(session, upload("cuda:0", gib), 50e9);
    add_result(session, upload("cuda:0", mib), 30e9);
    add_result(session, upload("opencl:0", mib, "pageable"), 7e9);
    session.results.push_back({upload("cuda:0", kib), Status::wrong_result, "differs"});
    add_gpu_samples(session, 1, 1455, true);
    add_gpu_samples(session, 3, 1980, false);

    const Chart chart = chart_of(session, "bandwidth", "Upload");
    ASSERT_THAT(chart.series, ElementsAre(Field(&Series::label, "H100 CUDA, pinned"),
                                          Field(&Series::label, "H100 OpenCL, pageable")));
    EXPECT_THAT(chart.series[0].points,
                ElementsAre(Field(&ChartPoint::y, 30e9), Field(&ChartPoint::flagged, true)));
    EXPECT_EQ(std::pair(chart.series[1].device, chart.series[1].variant),
              (std::pair<std::size_t, std::size_t>(1, 1)));
    EXPECT_THAT(chart.x.ticks, ElementsAre(Pair(mib, "1 MiB"), Pair(gib, "1 GiB")));
    EXPECT_THAT(chart.limits, ElementsAre(Field(&Limit::value, testing::DoubleNear(63.015e9, 1e6))));
    EXPECT_THAT(chart_of(session, "bandwidth", "Download").series, IsEmpty());
}

TEST(Charts, NamesStayPutWhileARunFillsThem) {
    Session session = empty_session();
    add_result(session, upload("cuda:0", mib), 30e9);
    session.pending = {upload("cuda:0", mib, "pageable")};
    EXPECT_EQ(chart_of(session, "bandwidth", "Upload").series.at(0).label, "H100 CUDA, pinned");
}

TEST(Charts, ShapesStandInOrderOfWorkAndAHeatMapComparesLayouts) {
    Session session = empty_session();
    for (const Point& point : {gemm(2048, 512, "NN"), gemm(2048, 512, "TT"), gemm(64, 64, "NN")}) {
        add_result(session, point, 1e12, "throughput", Unit::flop_per_second);
    }
    EXPECT_THAT(chart_of(session, "gemm", "fp16").x.ticks,
                ElementsAre(Pair(0, "64×64×64"), Pair(1, "2048×512×2048")));
    measurement_of(session, 1).metrics.at(0).summary.median = 2e12;
    const Chart map = chart_of(session, "gemm", "Layouts");
    ASSERT_THAT(map.series, ElementsAre(Field(&Series::label, "H100 CUDA, 2048×512×2048, fp16")));
    EXPECT_THAT(map.x.ticks, ElementsAre(Pair(0, "NN"), Pair(1, "TT")));
    EXPECT_THAT(map.series[0].points,
                ElementsAre(Field(&ChartPoint::share_of_best, 0.5), Field(&ChartPoint::share_of_best, 1)));
}

TEST(Charts, NoLineCrossesAShapeThatOnlyAnotherLayoutWasMeasuredAt) {
    Session session = empty_session();
    for (const Point& point : {gemm(1024, 1024, "NN"), gemm(1024, 1024, "TT"), gemm(2047, 2047, "NN"),
                               gemm(2048, 2048, "NN"), gemm(2048, 2048, "TT")}) {
        add_result(session, point, 1e12, "throughput", Unit::flop_per_second);
    }
    const Chart chart = chart_of(session, "gemm", "fp16");
    const auto joined = Field(&ChartPoint::after_gap, false);
    EXPECT_THAT(chart.series.at(0).points, ElementsAre(joined, joined, joined));
    EXPECT_THAT(chart.series.at(1).points, ElementsAre(joined, Field(&ChartPoint::after_gap, true)));
}

TEST(Charts, ALoneBarNamesItsType) {
    Session session = empty_session();
    add_result(session, gemm(64, 64, "TN"), 1e12, "throughput", Unit::flop_per_second);
    EXPECT_THAT(chart_of(session, "gemm", "Types").x.ticks,
                ElementsAre(Pair(0, "H100 CUDA, fp16, 64×64×64")));
}

TEST(Charts, StagesStandEndToEnd) {
    Session session = empty_session();
    add_result(session, {"latency", "opencl:0", {{"mode", "profiled"}, {"size", kib}}}, 1, "queued",
               Unit::seconds);
    for (const char* id : {"submitted", "device_time"}) {
        measurement_of(session, 0).metrics.push_back({.id = id, .summary = {2}});
    }
    EXPECT_THAT(
        chart_of(session, "latency", "Stages").series.at(0).points,
        ElementsAre(Field(&ChartPoint::low, 0), Field(&ChartPoint::low, 1), Field(&ChartPoint::high, 5)));
}

TEST(Charts, ADistributionHoldsEverySample) {
    Session session = empty_session();
    add_result(session, {"latency", "cuda:0", {{"mode", "warm"}, {"size", kib}}}, 1e-5, "round_trip",
               Unit::seconds);
    const Chart chart = chart_of(session, "latency", "Tail");
    double total = 0;
    for (const ChartPoint& point : chart.series.at(0).points) {
        total += point.y;
    }
    EXPECT_DOUBLE_EQ(total, 1);
    EXPECT_EQ(chart.series.at(0).note, "p50 10.0 µs, p99 10.1 µs, 0 outliers");
}

TEST(Headlines, TakeTheBestAtTheLargestSizeWithItsShareOfTheLink) {
    Session session = empty_session();
    add_result(session, upload("cuda:0", mib), 60e9);
    add_result(session, upload("cuda:0", gib, "pageable"), 7e9);
    add_result(session, upload("cuda:0", gib), 50.4e9);
    EXPECT_EQ(only_figure(session).conditions, "1 GiB, pinned"); // the link was not read, and is not guessed

    add_gpu_samples(session, 3, 1980, false);
    session.telemetry.gpu.back().link_generation = 1; // idle again
    EXPECT_EQ(only_figure(session).value, "50.4 GB/s");
    EXPECT_EQ(only_figure(session).conditions, "1 GiB, pinned; 80% of PCIe 5 x16");
}

TEST(Headlines, HoldNoLimitAgainstDataThatNeverMetIt) {
    const auto read = [](std::uint64_t size, double rate) {
        Session session = empty_session();
        add_result(session, {"bandwidth", "opencl:0", {{"direction", "read"}, {"size", size}}}, rate);
        return only_figure(session);
    };
    EXPECT_EQ(read(gib, 3352e9 / 2).gauge.value_or(Gauge{}).value, 0.5);
    EXPECT_EQ(read(8 * mib, 2000e9).conditions, "8 MiB");
    EXPECT_EQ(read(gib, 4 * 3352e9).conditions,
              "1 GiB; 400% of memory bus, so the data cannot all have crossed it");
}

TEST(Charts, GapsStandEvenlyFromZero) {
    Session session = empty_session();
    for (const std::uint64_t gap : {1000, 0, 10}) {
        add_result(session, {"power", "cuda:0", {{"phase", "idle"}, {"gap_ms", gap}}}, 1e-5, "round_trip",
                   Unit::seconds);
    }
    EXPECT_THAT(chart_of(session, "power", "After idle").x.ticks,
                ElementsAre(Pair(0, "0 ms"), Pair(1, "10 ms"), Pair(2, "1000 ms")));
}

TEST(Charts, ASeriesOverTimeShowsEverySample) {
    Session session = empty_session();
    add_result(session, {"power", "cuda:0", {{"phase", "sustained"}}}, 100, "power", Unit::watts);
    measurement_of(session, 0).metrics.at(0).times_s = {0.5, 1, 1.5};
    EXPECT_THAT(chart_of(session, "power", "Power").series.at(0).points,
                ElementsAre(Field(&ChartPoint::y, 101), Field(&ChartPoint::x, 1), Field(&ChartPoint::y, 99)));
}

TEST(Charts, ASlowdownShowsItsIntervalAgainstOne) {
    Session session = empty_session();
    add_result(session, {"interference", "cuda:0", {{"load", "cpu"}}}, 2, "slowdown", Unit::ratio);
    const Chart chart = chart_of(session, "interference", "CPU load");
    EXPECT_EQ(chart.reference, 1);
    EXPECT_EQ(chart.series.at(0).points.at(0).low, 1.98);
}

TEST(Tables, ShowFailuresWithoutAFigure) {
    const Session session = full_session();
    const Table table = results_table(session, diagnose(session), "bandwidth");
    const auto text = [](const char* expected) { return Field(&Cell::text, expected); };
    EXPECT_THAT(table.rows.at(0), ElementsAre(text("H100 CUDA"), text("upload"), text("pinned"),
                                              text("8 GiB"), text("33.3 GB/s"), text("±0.8%"), text("±30%"),
                                              text("3"), text("host-load, power-saving, power-cap")));
    EXPECT_THAT(table.rows.at(1),
                ElementsAre(text("H100 CUDA"), text("upload"), text("pinned"), text("1 TiB"), text(""),
                            text(""), text(""), text(""), text("unsupported: too large")));
}

TEST(Tables, NameACallByItsShapeOnlyIfItHasOne) {
    Session session = empty_session();
    for (const Point& point :
         {gemm(2048, 512, "NN"), Point{"power", "cuda:0", {{"phase", "ramp"}, {"type", "fp16"}}}}) {
        add_result(session, point, 600e12, "throughput", Unit::flop_per_second);
        measurement_of(session, session.results.size() - 1).call.kernels = {{.name = "product"}};
    }
    EXPECT_EQ(calls_table(session, "gemm").rows.at(0).at(1).text, "2048×512×2048, fp16, NN");
    EXPECT_EQ(calls_table(session, "power").rows.at(0).at(1).text, "ramp, fp16");
}

TEST(Tables, TakeResultsThatThisReleaseWouldNotMake) {
    Session session = empty_session();
    add_result(session, {"later", "hip:0", {{"depth", 3U}}}, 2, "hops", Unit::count);
    add_result(session, {"bandwidth", "hip:0", {{"direction", "upload"}, {"size", "huge"}}}, 2);
    EXPECT_EQ(results_table(session, {}, "later").columns.at(2).title, "hops");
    EXPECT_EQ(results_table(session, {}, "bandwidth").rows.at(0).at(2).text, "huge");
    EXPECT_THAT(chart_of(session, "bandwidth", "Upload").series, IsEmpty());
    EXPECT_THAT(headlines(session, diagnose(session)), IsEmpty());
}

TEST(Timelines, ASecondAttemptGetsABandOfItsOwnThatCoversNoOtherTest) {
    Session session = three_points_on("cuda:0");
    add_result(session, planned("latency", "cuda:0", {}), 1e-5, "round_trip", Unit::seconds);
    measurement_of(session, 1).span = {9, 10};
    EXPECT_THAT(make_timeline(session, {}).tests,
                ElementsAre(Field(&Band::span, Span{0, 3}), Field(&Band::span, Span{3, 4}),
                            Field(&Band::span, Span{9, 10})));
}

TEST(Timelines, HaveALanePerSensorReadAndABandPerFinding) {
    Session session = full_session();
    for (GpuSample& sample : session.telemetry.gpu) {
        sample.temperature_c.reset();
    }
    const Timeline timeline = make_timeline(session, diagnose(session));
    EXPECT_THAT(timeline.lanes, ElementsAre(Field(&Lane::top, 1980), Field(&Lane::top, 700),
                                            Field(&Lane::title, "Others' CPU")));
    EXPECT_THAT(timeline.loads, ElementsAre(Field(&Band::label, "our disk load")));
    EXPECT_THAT(timeline.findings,
                ElementsAre(Field(&Band::label, "host-load"), Field(&Band::span, Span{0, 1})));
    EXPECT_EQ(read_out(timeline, 0.5),
              "bandwidth\nhost-load\npower-cap\nCore clock: 1455 MHz\nPower: 700 W\nOthers' CPU: 1.9 cores");
    EXPECT_EQ(read_out(timeline, -1), "");
}

} // namespace
} // namespace gpuwb::test
