#include "core/experiments/catalogue.hpp"
#include "core/measure/statistics.hpp"
#include "core/views/comparison_text.hpp"
#include "core/views/comparison_views.hpp"
#include "tests/support/sessions.hpp"

#include <gmock/gmock.h>

namespace gpuwb::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Comparison compared(const std::vector<Session>& sessions) {
    std::vector<NamedSession> named;
    named.reserve(sessions.size());
    for (const Session& session : sessions) {
        named.push_back({std::make_shared<const Session>(session)});
    }
    return compare(sides_of(named));
}

Point device_read(const std::string& device, std::uint64_t size = gib) {
    return {"bandwidth", device, {{"direction", "read"}, {"size", size}}};
}

Point launch(const std::string& device) {
    return {"latency", device, {{"mode", "warm"}, {"size", 4 * kib}}};
}

void set_samples(Session& session, const std::vector<double>& samples) {
    Metric& metric = measurement_of(session, session.results.size() - 1).metrics.at(0);
    metric.samples = samples;
    metric.summary = summarise(samples);
}

/// With samples so steady that their interval says nothing of another run.
Session one(const Point& point, double median) {
    Session session = empty_session();
    const bool time = point.test == "latency";
    add_result(session, point, median, time ? "round_trip" : "throughput",
               time                   ? Unit::seconds
               : point.test == "gemm" ? Unit::flop_per_second
                                      : Unit::bytes_per_second);
    set_samples(session, std::vector(100, median));
    return session;
}

Session disturbed(Session session) {
    add_host_samples(session, session.duration_s, {.cores = 2, .other_cores = 1.9, .run_queue_share = 0.5});
    return session;
}

Judgement judged(const Session& baseline, const Session& other) {
    return compared({baseline, other}).pairings.at(0).points.at(0).judgement;
}

Change change_at(const Point& point, double before, double after) {
    return judged(one(point, before), one(point, after)).change;
}

std::vector<std::string> pairings_of(const Comparison& comparison) {
    std::vector<std::string> texts;
    texts.reserve(comparison.pairings.size());
    for (const Pairing& pairing : comparison.pairings) {
        texts.push_back(pairing_text(comparison, pairing));
    }
    return texts;
}

TEST(Comparison, AReadInPassesIsOneLongOperation) {
    const auto in_passes = [](double rate, std::uint64_t passes) {
        Session session = one(device_read("opencl:0", mib), rate);
        measurement_of(session, 0).passes = passes;
        return session;
    };
    EXPECT_EQ(judged(in_passes(8e12, 2113), in_passes(7.4e12, 1825)).change, Change::slower);
}

TEST(Comparison, TheWidestSpreadsSeenBetweenQuietRunsAreNoChange) {
    const Point large_gemm{"gemm", "cuda:0", {{"m", 4096U}, {"n", 4096U}, {"k", 4096U}}};
    const std::vector<std::tuple<Point, double, double>> spreads{
        {device_read("cuda:0"), 3e12, 1.02},
        {large_gemm, 6e14, 1.08},
        {device_read("opencl:0", mib), 2e11, 1.06},
        {device_read("opencl:0", 128 * kib), 5.10e10, 5.60 / 5.10},
        {device_read("opencl:0", 16 * kib), 16384 / 2.33e-6, 2.33 / 1.91}, // an empty launch's extremes
        {launch("cuda:0"), 8e-6, 1.09},
        {upload("cuda:0", gib), 5e10, 1.09},
        {launch("opencl:0"), 1e-5, 1.25},
        {{"latency", "opencl:0", {{"mode", "batched"}, {"depth", 16U}}}, 5.32e-6, 7.41 / 5.32},
        {upload("cuda:0", 32 * kib), 2.442e9, 3.679 / 2.442},
        {upload("opencl:0", 4 * kib), 3.040e8, 4.128 / 3.040},
        {upload("opencl:0", 16 * mib, "pageable"), 4e9, 2.75},
        {upload("opencl:0", gib), 5e10, 1.23},
        {{"gemm", "opencl:1", large_gemm.params}, 5.7e9, 2.2},
        {device_read("cuda:0", mib), 6.66e11, 1.055},
        {upload("cuda:0", 16 * mib, "pageable"), 4e9, 9.9 / 4},
        {{"latency", "cuda:0", {{"mode", "blocking"}, {"size", 4 * kib}}}, 25e-6, 51.0 / 25},
        {{"latency", "cuda:0", {{"mode", "blocking"}, {"size", 4 * kib}}}, 28.9e-6, 62.6 / 28.9},
        {launch("opencl:1"), 30e-6, 80.0 / 30},
        {upload("opencl:1", 4 * kib), 4096 / 80e-6, 80.0 / 30}};
    for (const auto& [point, median, spread] : spreads) {
        SCOPED_TRACE(point.test + " on " + point.device);
        const auto no_change = testing::AnyOf(Change::same, Change::inconclusive);
        EXPECT_THAT(change_at(point, median, median * spread), no_change);
        EXPECT_THAT(change_at(point, median * spread, median), no_change);
        EXPECT_EQ(change_at(point, median, median), Change::same);
    }
}

TEST(Comparison, FindsRealChangesInEachMetricsOwnDirection) {
    EXPECT_EQ(change_at(device_read("cuda:0"), 3e12, 2.8e12), Change::slower);
    EXPECT_EQ(change_at(device_read("cuda:0"), 2.8e12, 3e12), Change::faster);
    EXPECT_EQ(change_at(device_read("cuda:0"), 3e12, 2.88e12), Change::same); // certain, but too small
    EXPECT_EQ(change_at(device_read("cuda:0", 128 * kib), 9e10, 8e10), Change::slower);
    EXPECT_EQ(change_at(device_read("opencl:0", 128 * kib), 5.6e10, 4e10), Change::slower);
    EXPECT_EQ(change_at(device_read("opencl:0"), 3e12, 2.8e12), Change::slower);
    EXPECT_EQ(change_at(launch("cuda:0"), 8e-6, 11e-6), Change::slower);
    // 25 µs, since each byte counts twice.
    const Point both{
        "bandwidth", "cuda:0", {{"direction", "both"}, {"memory", "pinned"}, {"size", 512 * kib}}};
    EXPECT_EQ(change_at(both, 4.2e10, 3e10), Change::slower);
    EXPECT_EQ(change_at(upload("cuda:0", 32 * kib), 3.6e9, 2e9), Change::slower);
    EXPECT_EQ(change_at(upload("cuda:0", 2 * mib), 4e10, 2.9e10), Change::slower);
    EXPECT_EQ(change_at(launch("opencl:1"), 30e-6, 80e-6), Change::inconclusive);
    EXPECT_EQ(change_at(device_read("opencl:1"), 2e10, 1e10), Change::slower);

    const Judgement halved = judged(one(launch("cuda:0"), 10e-6), one(launch("cuda:0"), 5e-6));
    EXPECT_DOUBLE_EQ(halved.speed.value_or(Speed{}).ratio, 2);
    EXPECT_EQ(change_text(halved), "2.00× faster");
    EXPECT_FALSE(halved.regression);
}

TEST(Comparison, AStepWithinARunWidensItsInterval) {
    std::vector<double> samples(300, 3e12);
    samples.resize(1000, 2.5e12);
    Session stepped = one(device_read("cuda:0"), 1);
    set_samples(stepped, samples);
    ASSERT_EQ(measurement_of(stepped, 0).metrics.at(0).summary.high, 2.5e12);

    EXPECT_EQ(judged(one(device_read("cuda:0"), 3e12), stepped).change, Change::inconclusive);
}

TEST(Comparison, OneSampleDecidesNothing) {
    Session lone = one(device_read("cuda:0"), 1e12);
    set_samples(lone, {1e12});
    EXPECT_EQ(judged(one(device_read("cuda:0"), 3e12), lone).reason, "too few samples; it looks slower");
}

TEST(Comparison, DisturbedPointsSaySoAndAreNoRegression) {
    const Session fast = one(upload("cuda:0", gib), 5e10);
    const Session slow = one(upload("cuda:0", gib), 1e10);
    EXPECT_TRUE(judged(fast, slow).regression);

    const Comparison comparison = compared({fast, disturbed(slow)});
    const Judgement& judgement = comparison.pairings.at(0).points.at(0).judgement;
    EXPECT_EQ(judgement.change, Change::inconclusive);
    EXPECT_EQ(judgement.reason, "disturbed by host-load; it looks slower");
    EXPECT_EQ(comparison.regressions(), 0);
    EXPECT_THAT(verdict(comparison), HasSubstr("cannot be ruled out"));
    EXPECT_THAT(sentences(comparison).at(0), HasSubstr("1 point was disturbed"));

    EXPECT_EQ(judged(disturbed(slow), fast).change, Change::inconclusive);
    EXPECT_EQ(judged(slow, disturbed(fast)).change, Change::faster);
    EXPECT_TRUE(judged(disturbed(fast), slow).regression);

    const Judgement far_behind =
        judged(one(device_read("cuda:0"), 3e12), disturbed(one(device_read("opencl:1"), 2.7e9)));
    EXPECT_EQ(change_text(far_behind), "1110× slower");
}

TEST(Comparison, OtherHardwareIsBehindInSpiteOfLoadIfTheLoadCannotExplainTheGap) {
    const Session gpu = one(upload("cuda:0", gib), 5e10);
    const auto cpu = [](double rate, double other_cores) {
        Session session = one(upload("opencl:1", gib), rate);
        add_host_samples(session, session.duration_s, {.cores = 8, .other_cores = other_cores});
        return session;
    };
    // The allowance is 1.5×. Half of the cores cost 2× more, and seven of eight cost 8×.
    EXPECT_EQ(change_text(judged(cpu(1e10, 4), gpu)), "5.00× faster");
    EXPECT_EQ(change_text(judged(gpu, cpu(1e10, 4))), "5.00× slower");
    EXPECT_EQ(judged(cpu(2e10, 4), gpu).change, Change::inconclusive);
    EXPECT_EQ(judged(cpu(1e10, 7), gpu).change, Change::inconclusive);
    EXPECT_EQ(change_text(judged(cpu(3.07e6, 8), gpu)), "16,300× faster");

    Session sometimes_fast = cpu(1e10, 4);
    std::vector<double> samples(100, 1e10);
    for (std::size_t i = 0; i < samples.size(); i += 5) {
        samples[i] = 4e10;
    }
    set_samples(sometimes_fast, samples);
    const Comparison open = compared({sometimes_fast, gpu});
    EXPECT_THAT(sentence(open, open.pairings.at(0), open.pairings.at(0).headlines.at(0)),
                AllOf(HasSubstr("came out 5.00× faster"), HasSubstr("but that is inconclusive")));
    EXPECT_THAT(verdict(open), HasSubstr("1 was disturbed"));
}

TEST(Comparison, OnACpuABurstTooShortForAFindingCountsAsADisturbance) {
    Session slow = one(device_read("opencl:1"), 5e9);
    add_host_samples(slow, 0.8, quiet_host());
    add_host_samples(slow, 1, {.cores = 16, .other_cores = 8});
    ASSERT_TRUE(diagnose(slow).disturbed().empty());

    const Judgement judgement = judged(one(device_read("opencl:1"), 2e10), slow);
    EXPECT_EQ(judgement.reason, "disturbed by a burst of other work; it looks slower");
    EXPECT_FALSE(judgement.regression);
}

TEST(Comparison, OnACpuAChangeMustShowInMostOfATestsPoints) {
    const auto reads = [](const std::string& device, const std::vector<double>& rates) {
        Session session = empty_session();
        for (const double rate : rates) {
            add_result(session, device_read(device, (64 * mib) << session.results.size()), rate);
        }
        return session;
    };
    const auto regressions = [&](const std::string& device, const std::vector<double>& rates) {
        return compared({reads(device, {32e9, 32e9, 32e9}), reads(device, rates)}).regressions();
    };
    EXPECT_EQ(regressions("opencl:1", {32e9, 9e9, 32e9}), 0);
    EXPECT_EQ(regressions("opencl:1", {16e9, 16e9, 32e9}), 2);
    EXPECT_EQ(regressions("cuda:0", {32e9, 9e9, 32e9}), 1);
}

TEST(Comparison, APointThatNowFailsIsARegressionAndOneThatWasNotRunIsNot) {
    const Session before = one(launch("cuda:0"), 1e-5);
    for (const Status status :
         {Status::crashed, Status::wrong_result, Status::cancelled, Status::unsupported}) {
        Session after = empty_session();
        after.results.push_back({launch("cuda:0"), status, "a reason"});
        EXPECT_EQ(judged(before, after).change, Change::not_comparable);
        EXPECT_EQ(judged(before, after).regression, status != Status::cancelled);
        EXPECT_FALSE(judged(after, before).regression);
    }
}

TEST(Comparison, UnknownTestsMetricsAndDevicesAreJudgedByTheirUnits) {
    const auto future = [](double median, const char* metric, Unit unit) {
        Session session = empty_session();
        add_result(session, {"future", "vulkan:0", {{"shape", "round"}}}, median, metric, unit);
        add_result(session, {"gemm", "cuda:0", {{"m", "many"}}}, median, metric, unit);
        return session;
    };
    const Comparison comparison =
        compared({future(1, "wait", Unit::seconds), future(9, "wait", Unit::seconds)});
    EXPECT_EQ(comparison.regressions(), 2);
    EXPECT_THAT(tests_in(comparison), ElementsAre("future", "gemm"));
    EXPECT_EQ(points_table(comparison, "future").rows.at(0).at(1).text, "shape=round");
    EXPECT_TRUE(ratio_chart(comparison).series.empty());

    EXPECT_EQ(judged(future(1, "heat", Unit::watts), future(9, "heat", Unit::watts)).change,
              Change::not_comparable);
    EXPECT_EQ(judged(future(1, "a", Unit::seconds), future(9, "b", Unit::seconds)).change,
              Change::not_comparable);
    EXPECT_EQ(judged(future(1e-300, "a", Unit::seconds), future(1e300, "a", Unit::seconds)).change,
              Change::not_comparable);
}

TEST(Comparison, ACardsRegressionIsNamedThoughTheCpuBesideItChanged) {
    Session before = one(device_read("cuda:0"), 3e12);
    Session after = one(device_read("cuda:0"), 2e12);
    add_result(before, device_read("opencl:1"), 2e10);
    add_result(after, device_read("opencl:1"), 2e10);
    after.devices.at(2).name = "another CPU";
    EXPECT_THAT(verdict(compared({before, after})), testing::StartsWith("1 point regressed."));
}

TEST(Comparison, TwoSamplesDecideNothingEvenIfTheyWonInSpiteOfLoad) {
    Session faster = disturbed(one(launch("cuda:0"), 5e-6));
    EXPECT_EQ(judged(one(launch("cuda:0"), 2e-5), faster).change, Change::faster);
    set_samples(faster, {5e-6, 5e-6});
    EXPECT_EQ(judged(one(launch("cuda:0"), 2e-5), faster).change, Change::inconclusive);
}

TEST(Comparison, AFewSidesOfManyGetColoursOfTheirOwn) {
    const std::vector<NamedSession> many(8, {std::make_shared<const Session>(one(launch("cuda:0"), 1e-5))});
    const std::vector<Side> all = sides_of(many);
    const Comparison few = compare({all[0], all[6], all[1]});
    EXPECT_THAT(few.sides, ElementsAre(testing::Field(&Side::colour, 0), testing::Field(&Side::colour, 2),
                                       testing::Field(&Side::colour, 1)));
}

TEST(Comparison, PairsEachDeviceWithItsLike) {
    Session gpu = one(launch("cuda:0"), 1e-5);
    add_result(gpu, launch("opencl:0"), 1e-5, "round_trip", Unit::seconds);
    Session all = gpu;
    add_result(all, launch("opencl:1"), 1e-3, "round_trip", Unit::seconds);
    gpu.title = "old";
    all.title = "new";

    const Comparison upgrade = compared({gpu, all});
    EXPECT_THAT(pairings_of(upgrade), ElementsAre("H100 CUDA (new) against H100 CUDA (old)",
                                                  "H100 OpenCL (new) against H100 OpenCL (old)"));
    EXPECT_EQ(upgrade.regressions(), 0);
    EXPECT_THAT(sentences(upgrade).back(), HasSubstr("CPU OpenCL has no counterpart"));
    add_result(all, upload("cuda:0", gib), 5e10);
    EXPECT_THAT(verdict(compared({all, gpu})),
                HasSubstr("That leaves out CPU OpenCL and 1 point of the baseline."));

    EXPECT_THAT(pairings_of(compared({all})),
                ElementsAre("H100 OpenCL against H100 CUDA", "CPU OpenCL against H100 CUDA"));
    EXPECT_THAT(pairings_of(compared({gpu, one(launch("opencl:1"), 1e-3)})),
                ElementsAre("CPU OpenCL against H100 OpenCL"));
    EXPECT_THAT(verdict(compared({empty_session(), empty_session()})), HasSubstr("nothing to compare"));
}

Session on_h200(Session session) {
    session.devices.at(0).name = "NVIDIA H200";
    session.devices.at(0).memory_limit_bytes_per_second = 4814e9;
    return session;
}

TEST(Comparison, DifferentMethodsHaveNoRatioOnOneModelAndAreNamedAcrossModels) {
    const Session now = one(device_read("cuda:0"), 3e12);
    Session earlier = one(device_read("cuda:0"), 4.3e12);
    measurement_of(earlier, 0).method_id += "-best-of-4";
    EXPECT_EQ(judged(earlier, now).change, Change::not_comparable);
    EXPECT_FALSE(judged(earlier, now).regression);

    const Comparison models = compared({now, on_h200(earlier)});
    EXPECT_EQ(models.count(Change::faster), 1);
    EXPECT_TRUE(models.pairings.at(0).points.at(0).judgement.other_method);
    EXPECT_THAT(sentences(models).at(0), HasSubstr("1 point was measured by different methods"));
}

TEST(Comparison, RelatesARatioToTheLimitsOnlyWhereTheyExplainIt) {
    const Session h100 = one(device_read("cuda:0"), 3e12);
    const Comparison comparison = compared({h100, on_h200(one(device_read("cuda:0"), 4.3e12))});
    EXPECT_THAT(sentences(comparison).at(0), AllOf(HasSubstr("Device read is 1.43× faster"),
                                                   HasSubstr("follows the ratio of their limits, 1.44×")));
    EXPECT_THAT(sentences(compared({h100, on_h200(one(device_read("cuda:0"), 1e12))})).at(0),
                AllOf(HasSubstr("3.00× slower"), Not(HasSubstr("follows"))));

    const Table differences = differences_table(comparison);
    ASSERT_EQ(differences.rows.size(), 2);
    EXPECT_EQ(differences.rows[0].at(2).text, "NVIDIA H200");
    EXPECT_EQ(differences.rows[1].at(0).text, "Memory bus");

    const Chart bars = ratio_chart(comparison);
    EXPECT_NEAR(bars.series.at(0).points.at(0).y, 4.3 / 3, 1e-9);
    EXPECT_EQ(bars.series.at(0).device, comparison.sides.at(1).colour);
}

TEST(Comparison, HeadlinesOfOneModelAreComparedAtOneSizeOrNotAtAll) {
    Session longer = one(device_read("cuda:0", mib), 5e11);
    add_result(longer, device_read("cuda:0", gib), 3e12);
    const auto headline = [&](const Session& other) {
        return compared({longer, other}).pairings.at(0).headlines.at(0).judgement.change;
    };
    EXPECT_EQ(headline(one(device_read("cuda:0", mib), 5e11)), Change::same);
    EXPECT_EQ(headline(one(device_read("cuda:0", 2 * mib), 9e11)), Change::not_comparable);
    EXPECT_EQ(headline(one(device_read("opencl:1", 128 * mib), 2e10)), Change::slower);
}

TEST(Comparison, OverlaysCurvesWithAColourAndALimitForEachDevice) {
    const Experiment& bandwidth = *find_experiment("bandwidth");
    const View& view = *std::ranges::find(bandwidth.views, "On device", &View::title);
    const Session h100 = one(device_read("cuda:0"), 3e12);
    const Session h200 = on_h200(one(device_read("cuda:0"), 4.3e12));

    const Chart chart = make_chart(compared({h100, h200}), bandwidth, view);
    ASSERT_EQ(chart.series.size(), 2);
    EXPECT_EQ(chart.series[1].label, "H200 CUDA");
    EXPECT_NE(chart.series[0].device, chart.series[1].device);
    EXPECT_THAT(
        std::vector<Limit>(chart.limits.begin(), chart.limits.end()),
        ElementsAre(Limit{3352e9, "memory bus on H100 CUDA"}, Limit{4814e9, "memory bus on H200 CUDA"}));
    EXPECT_EQ(chart.limits.at(0).device, chart.series[0].device);
    EXPECT_EQ(chart.limits.at(1).device, chart.series[1].device);

    EXPECT_FALSE(chart.y.log);
    EXPECT_TRUE(make_chart(compared({h100, one(device_read("opencl:1"), 2e10)}), bandwidth, view).y.log);

    Session live = empty_session();
    live.pending = {device_read("cuda:0")};
    EXPECT_EQ(make_chart(live, {}, bandwidth, view, h100, {}).series.size(), 1);
    const Chart behind = make_chart(h100, {}, bandwidth, view, h100, {});
    ASSERT_EQ(behind.series.size(), 2);
    EXPECT_TRUE(behind.series[1].baseline);
    EXPECT_EQ(behind.series[1].device, behind.series[0].device);
    EXPECT_EQ(behind.series[0].points.at(0).result, 0);
    EXPECT_EQ(behind.series[1].points.at(0).result, std::nullopt);
    EXPECT_NE(make_chart(h100, {}, bandwidth, view, h200, {}).series.at(1).device, behind.series[0].device);
}

TEST(Charts, AStrategyKeepsItsMarkerThoughEachDeviceHasItsOwnRows) {
    Session session = empty_session();
    for (const auto& [device, rows] : {std::pair("cuda:0", 16 * mib), std::pair("opencl:1", mib)}) {
        for (const char* strategy : {"auto", "shared"}) {
            const Params params{{"rows", rows}, {"groups", kib}, {"keys", "uniform"}, {"strategy", strategy}};
            add_result(session, {"aggregation", device, params}, 1e9);
        }
    }
    const Experiment& aggregation = *find_experiment("aggregation");
    const Chart chart = make_chart(session, {}, aggregation, aggregation.views.front());
    ASSERT_EQ(chart.series.size(), 4);
    EXPECT_EQ(chart.series[3].variant, chart.series[1].variant);
    EXPECT_NE(chart.series[3].variant, chart.series[2].variant);
    EXPECT_EQ(chart.series[3].variant_label, "shared");
    EXPECT_THAT(chart.series[3].device_label, testing::EndsWith(", 2^20 rows"));
}

TEST(Charts, BarsThatDifferOnlyInSizeSayTheirSize) {
    Session session = empty_session();
    add_result(session, device_read("cuda:0", mib), 1e12);
    add_result(session, device_read("cuda:0", gib), 3e12);
    const View bars{.kind = ViewKind::bars, .subject = {.metrics = {"throughput"}, .x = {"size"}}};
    const Chart chart = make_chart(session, {}, *find_experiment("bandwidth"), bars);
    EXPECT_THAT(chart.x.ticks.at(0), testing::EndsWith(", 1 MiB"));
    EXPECT_THAT(chart.x.ticks.at(1), testing::EndsWith(", 1 GiB"));
}

TEST(Charts, ALongSeriesOverTimeIsThinnedAndKeepsItsExtremes) {
    Session session = empty_session();
    add_result(session, {"power", "cuda:0", {{"phase", "sustained"}}}, 1);
    std::vector<double> samples(50000, 5e14);
    samples[12345] = 1e14;
    set_samples(session, samples);
    for (auto& times = measurement_of(session, 0).metrics.at(0).times_s; times.size() < samples.size();) {
        times.push_back(static_cast<double>(times.size()));
    }
    const Experiment& power = *find_experiment("power");
    const Chart chart =
        make_chart(session, {}, power, *std::ranges::find(power.views, "Sustained", &View::title));
    EXPECT_LE(chart.series.at(0).points.size(), 2000);
    EXPECT_EQ(std::ranges::min(chart.series.at(0).points, {}, &ChartPoint::y).x, 12345);
}

} // namespace
} // namespace gpuwb::test
