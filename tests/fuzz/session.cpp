#include "core/experiments/catalogue.hpp"
#include "core/experiments/plan.hpp"
#include "core/reports/anonymous.hpp"
#include "core/reports/comparison_json.hpp"
#include "core/reports/contents.hpp"
#include "core/reports/csv.hpp"
#include "core/reports/markdown.hpp"
#include "core/storage/session_file.hpp"
#include "core/storage/summary.hpp"
#include "core/views/comparison_views.hpp"
#include "core/views/headlines.hpp"
#include "core/views/readings.hpp"
#include "core/views/timeline.hpp"
#include "tests/fuzz/readers.hpp"

#include <cmath>

namespace gpuwb::fuzz {
namespace {

void check_table(const Table& table) {
    for (const std::vector<Cell>& row : table.rows) {
        require(row.size() == table.columns.size(), "a row has a cell for each column");
    }
}

void check_chart(const Chart& chart) {
    for (const Series& series : chart.series) {
        for (const ChartPoint& point : series.points) {
            require(std::isfinite(point.x + point.y + point.low + point.high + point.share_of_best),
                    "a chart's numbers are finite");
        }
    }
}

void show_test(const Session& session, const Diagnosis& diagnosis, const std::string& test) {
    check_table(results_table(session, diagnosis, test));
    check_table(calls_table(session, test));
    std::ranges::for_each(narrow_tables(session, diagnosis, test), check_table);
    if (const Experiment* experiment = find_experiment(test)) {
        for (const View& view : experiment->views) {
            check_chart(make_chart(session, diagnosis, *experiment, view));
        }
    }
}

/// Alone, and compared with its anonymous copy.
void report(const Session& session) {
    const std::vector<NamedSession> both{{std::make_shared<Session>(session), "a"},
                                         {std::make_shared<Session>(anonymised(session)), "b"}};
    markdown_of(session_document(both.front(), {}));
    readings_csv(session);
    if (const Comparison comparison = compare(sides_of(both)); !comparison.sides.empty()) {
        markdown_of(comparison_document(comparison, {}));
        comparison_json(comparison);
        results_csv(comparison, both);
        check_chart(ratio_chart(comparison));
    }
}

} // namespace

void read_session(std::string_view input) {
    Session session;
    try {
        session = decode_session(input, "input");
    } catch (const InputError&) {
        return;
    }
    require(decode_session(encode_session(session), "copy") == session,
            "a session comes back as it was saved");

    const Diagnosis diagnosis = diagnose(session);
    for (const Finding& finding : diagnosis.findings) {
        require(finding.results.empty() || finding.results.back() < session.results.size(),
                "a finding names results that exist");
    }
    summary_json(session);
    command_line(session.request);
    headlines(session, diagnosis);
    readings_of(session);
    readings_line(session);
    read_out(make_timeline(session, diagnosis), session.duration_s / 2);
    for (const std::string& test : tests_in(session)) {
        show_test(session, diagnosis, test);
    }
    report(session);
}

} // namespace gpuwb::fuzz
