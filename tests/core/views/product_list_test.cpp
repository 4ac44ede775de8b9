// Where the time of a list of products goes, from made-up figures.
#include "core/experiments/plan.hpp"
#include "core/experiments/subject.hpp"
#include "core/reports/anonymous.hpp"
#include "core/storage/session_file.hpp"
#include "core/storage/summary.hpp"
#include "core/views/comparison_text.hpp"
#include "core/views/product_list.hpp"
#include "tests/support/sessions.hpp"

#include <gmock/gmock.h>

namespace gpuwb::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Session session_of(const std::string& list, const std::vector<double>& calls_s) {
    Session session = empty_session();
    session.request = {.tests = {"gemm"}, .devices = {"cuda:0"}, .settings = {"shape=" + list}};
    for (const Point& point : make_plan(session.request, example_inventory())) {
        add_result(session, point, gemm::flop_of(point.params) / calls_s.at(session.results.size()),
                   "throughput", Unit::flop_per_second);
    }
    return session;
}

/// 100 µs, 600 µs, 250 µs and 50 µs in all.
Session model() {
    Session session = session_of("4096x1x2048 name=secret calls=10, 4095x2048x4096 name=prefill calls=2, "
                                 "32000x1x4096, 8x8x8 calls=25",
                                 {10e-6, 300e-6, 250e-6, 2e-6});
    const auto set = [&](std::size_t result, LeastTimes least, std::vector<Trial> trials) {
        measurement_of(session, result).least_times = least;
        measurement_of(session, result).trials = std::move(trials);
    };
    set(0, {2e-6, 8e-6, 0.1e-6},
        {{TrialKind::layout, "TN", 1.1, 0.99, 1.2}, {TrialKind::from_memory, "", 0.5, 0.49, 0.51}});
    set(1, {2e-6, 20e-6, 90e-6},
        {{TrialKind::padded, "4096×2048×4096", 3, 2.9, 3.1},
         {TrialKind::layout, "NT", 1.2, 1.1, 1.3},
         {TrialKind::layout, "TN", 2, 1.9, 2.1}});
    set(2, {2e-6, 200e-6, 1e-6}, {{TrialKind::search, "", 1.01, 1, 1.02}});
    set(3, {1.8e-6, 2.2e-6, 1e-12}, {{TrialKind::layout, "TN", 1, 1, 1}});
    return session;
}

std::vector<std::string> column(const Table& table, const std::string& title) {
    const auto place = std::ranges::find(table.columns, title, &Column::title) - table.columns.begin();
    std::vector<std::string> texts;
    texts.reserve(table.rows.size());
    for (const auto& row : table.rows) {
        texts.push_back(row.at(place).text);
    }
    return texts;
}

TEST(ListViews, WeighEachProductByItsCallsAndNameItsLimit) {
    const Session session = model();
    const Table table = list_table(session, gemm::breakdowns(session), false);
    EXPECT_THAT(column(table, "Name"), ElementsAre("prefill", "", "secret", "", "Total"));
    EXPECT_THAT(column(table, "Total"), ElementsAre("600 µs", "250 µs", "100 µs", "50.0 µs", "1.00 ms"));
    EXPECT_THAT(column(table, "Bound by"),
                ElementsAre("its kernel, then arithmetic", "memory", "cache", "launch", ""));
    EXPECT_THAT(column(table, "Reached"), ElementsAre("30%", "80%", "80%", "90%", ""));

    const Diagnosis diagnosis = diagnose(session);
    const Chart chart = list_chart(layers_of(session, diagnosis));
    EXPECT_EQ(chart.x.ticks.at(0), "prefill (4095×2048×4096)");
    EXPECT_NEAR(chart.series.at(0).points.at(0).y, 600e-6, 1e-12);
    EXPECT_EQ(chart.series.at(0).points.at(0).label, "60.0%: 2 × 300 µs, its kernel, then arithmetic");
}

TEST(ListViews, AComparisonGivesTheTotalsOnlyOfOneListMeasuredWholeOnBothSides) {
    const auto against_baseline = [](const Session& other) {
        const Session baseline = session_of("8x8x8 calls=10, 16x16x16", {10e-6, 300e-6});
        return sentences(compare(sides_of(
                             {{std::make_shared<Session>(baseline)}, {std::make_shared<Session>(other)}})))
            .at(0);
    };
    Session same = session_of("16x16x16 name=head, 8x8x8 calls=10", {150e-6, 5e-6});
    EXPECT_THAT(against_baseline(same), HasSubstr("The list of products takes 200 µs against 400 µs."));
    EXPECT_THAT(against_baseline(session_of("8x8x8 calls=9, 16x16x16", {5e-6, 150e-6})),
                Not(HasSubstr("The list")));
    same.results.pop_back();
    EXPECT_THAT(against_baseline(same), Not(HasSubstr("The list")));
}

TEST(ListViews, ACacheOfUnknownSizeIsNotTakenToHoldAProduct) {
    Session session = session_of("2048x1x4096", {100e-6});
    measurement_of(session, 0).least_times = LeastTimes{2e-6, 90e-6, 1e-6};
    session.devices.front().cache_bytes = 50 * mib;
    const auto bound = [&] {
        return column(list_table(session, gemm::breakdowns(session), false), "Bound by").at(0);
    };
    EXPECT_EQ(bound(), "cache");
    session.devices.front().memory_limit_bytes_per_second.reset();
    EXPECT_EQ(bound(), "memory");
}

TEST(ListViews, CountOnlyClearSavingsAndOneChangeForEachProduct) {
    const Session session = model();
    const Table table = savings_table(session, gemm::breakdowns(session));
    EXPECT_THAT(column(table, "A layout saves"),
                ElementsAre("TN: 300 µs (50%)", "", "none", "none", "300 µs (30.0%)"));
    EXPECT_THAT(
        list_summaries(session),
        ElementsAre(testing::AllOf(
            HasSubstr(
                "padding would save 400 µs (40.0%), other layouts 300 µs (30.0%) and the search nothing"),
            HasSubstr("for each product would save 400 µs"), HasSubstr("the list takes at least 1.10 ms"))));
    const Diagnosis diagnosis = diagnose(session);
    const auto found = std::ranges::find(diagnosis.findings, "gemm-list", &Finding::id);
    ASSERT_NE(found, diagnosis.findings.end());
    EXPECT_EQ(found->action, "Pad prefill (4095×2048×4096) with zeros to 4096×2048×4096.");
}

// On an H100, 8 of 128×4×2009 takes 32 µs, which no launch explains.
TEST(ListViews, ACallFarFromItsLimitIsHeldBackByItsKernel) {
    Session session = session_of("128x4x2009 batch=8", {31.7e-6});
    measurement_of(session, 0).least_times = {2e-6, 2.6e-6, 0.01e-6};
    EXPECT_THAT(column(list_table(session, gemm::breakdowns(session), false), "Bound by"),
                Contains("its kernel, then launch"));
    EXPECT_THAT(list_summaries(session), ElementsAre(HasSubstr("100% of the time is bound by kernels")));
}

TEST(ListViews, ATotalSaysWhatItLacks) {
    Session session = model();
    session.results[1] = unmeasured(session.results[1].point, Status::unsupported, {CauseKind::unsupported});
    EXPECT_THAT(list_summaries(session),
                ElementsAre(HasSubstr("takes 400 µs, without 1 product that has no figure")));
    EXPECT_THAT(column(list_table(session, gemm::breakdowns(session), false), "Per call"),
                Contains("unsupported"));
}

TEST(ListViews, AnAnonymousSessionKeepsTheTimesAndDropsTheNames) {
    const Session session = anonymised(model());
    EXPECT_THAT(encode_session(session) + summary_json(session), Not(HasSubstr("secret")));
    EXPECT_THAT(list_summaries(session), ElementsAre(HasSubstr("the list takes 1.00 ms")));
    EXPECT_EQ(decode_session(encode_session(session), "list"), session);
}

TEST(ListViews, ASingleRowOutsideAListHasItsReasonToo) {
    Session session = empty_session();
    add_result(session,
               planned("gemm", "cuda:0", {{"m", 1U}, {"n", 16384U}, {"k", 16384U}, {"type", "fp16"}}), 3e12,
               "throughput", Unit::flop_per_second);
    measurement_of(session, 0).call.kernels = {{"gemm_64x128", {1, 128, 1}}};
    const Table table = calls_table(session, "gemm");
    EXPECT_THAT(column(table, "Used"), ElementsAre("2%"));
    EXPECT_THAT(column(table, "Bound by"), ElementsAre("memory"));
    EXPECT_THAT(column(table, "Reached"), ElementsAre("90%"));
}

TEST(ListViews, ConstantDataGetsANoteAndLeavesTheHeadlineAlone) {
    Session session = empty_session();
    for (const auto& [data, rate] :
         {std::pair(gemm::Data::random, 660e12), std::pair(gemm::Data::constant, 825e12)}) {
        add_result(session, {"gemm", "cuda:0", gemm::square(4096, ElementType::fp16, data)}, rate,
                   "throughput", Unit::flop_per_second);
    }
    EXPECT_THAT(diagnose(session).findings,
                Contains(testing::Field(&Finding::headline, HasSubstr("1.25× as fast on constant data"))));
    const Experiment test = gemm::experiment();
    EXPECT_THAT(headline_results(session, test, test.headlines.at(0)), ElementsAre(0));
    EXPECT_THAT(headline_results(session, test, test.headlines.at(1)), ElementsAre(1));
}

} // namespace
} // namespace gpuwb::test
