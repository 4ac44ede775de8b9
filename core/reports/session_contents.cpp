#include "core/experiments/plan.hpp"
#include "core/model/text.hpp"
#include "core/program/rules.hpp"
#include "core/reports/common_blocks.hpp"
#include "core/reports/contents.hpp"
#include "core/reports/trace_contents.hpp"
#include "core/views/comparison_text.hpp"
#include "core/views/comparison_views.hpp"
#include "core/views/pcie_tree.hpp"
#include "core/views/product_list.hpp"
#include "core/views/readings.hpp"
#include "core/views/selection.hpp"
#include "core/views/slides.hpp"
#include "core/views/verdicts.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

constexpr const char* watching_text = "The sensors were read while the program ran. It and its descendants "
                                      "are the subject, and everything else "
                                      "is background. Readings are means over that time.";

Table checks_table(const std::vector<Check>& checks, const char* id_title, const char* text_title) {
    Table table{.columns = {{id_title}, {text_title}}};
    for (const Check& check : grouped(checks)) {
        table.rows.push_back({{check.id}, {check.text}});
    }
    return table;
}

Table failures_table(const Session& session) {
    Table table{.columns = {{"Device"}, {"Point"}, {"Status"}, {"Reason"}}};
    for (const Result& result : session.results) {
        if (is_failure(result.status)) {
            table.rows.push_back({{session.label_of(result.point.device)},
                                  {result.point.test + ": " + parameters_text(result.point)},
                                  {std::string(name_of(result.status))},
                                  {result.reason.value_or("")}});
        }
    }
    return table;
}

Table figures_table(const Session& session, const Diagnosis& diagnosis) {
    Table table = empty_figures_table();
    for (const HeadlineCard& card : headlines(session, diagnosis)) {
        for (const Figure& figure : card.figures) {
            table.rows.push_back(figure_row(card.title, figure.device_label, figure));
        }
    }
    return table;
}

/// Adds the table with what explains it, unless it is empty.
void add_gemm_table(Blocks& blocks, Table table, ViewKind kind) {
    if (!table.rows.empty()) {
        add_table(blocks, std::move(table));
        blocks.emplace_back(Paragraph{gemm_view(kind).caption, Tone::muted});
    }
}

/// With plots, the bars are drawn, and otherwise they stand in the table.
void add_lists(Blocks& blocks, const Session& session, const Diagnosis& diagnosis, bool with_plots) {
    for (std::string& summary : list_summaries(session)) {
        blocks.emplace_back(Paragraph{std::move(summary)});
    }
    if (Chart bars = list_chart(layers_of(session, diagnosis)); with_plots && !bars.series.empty()) {
        std::string caption = caption_of(gemm_view(ViewKind::list_bars), bars);
        blocks.emplace_back(Drawing{"Where the time goes", std::move(caption), std::move(bars)});
    }
    const std::vector<gemm::Breakdown> lists = gemm::breakdowns(session);
    add_gemm_table(blocks, list_table(session, lists, !with_plots), ViewKind::list_table);
    add_gemm_table(blocks, savings_table(session, lists), ViewKind::list_savings);
}

void add_results(Blocks& blocks, const Session& session, const Diagnosis& diagnosis) {
    if (!session.results.empty()) {
        blocks.emplace_back(Paragraph{table_legend, Tone::muted});
    }
    for (const std::string& test : tests_in(session)) {
        for (Table& table : narrow_tables(session, diagnosis, test)) {
            std::string title = fmt::format("{}, {}", title_of(test), counted(table.rows.size(), "point"));
            add_table(blocks, std::move(table), std::move(title));
        }
        add_table(blocks, calls_table(session, test), title_of(test) + ", the kernels that ran");
        add_table(blocks, pcie_tree_for(session, test), "The PCIe tree");
    }
}

std::string usual_title(const Session& session, const std::vector<Side>& sides) {
    if (session.watch) {
        return session.kind() == SessionKind::sensors
                   ? "The machine's sensors"
                   : (session.trace ? "A trace of " : "Watching ") + session.watch->command.front();
    }
    std::vector<std::string> labels;
    labels.reserve(sides.size());
    for (const Side& side : sides) {
        labels.push_back(side.label);
    }
    return labels.empty() ? "GPU Workbench report" : "Measurements of " + join(labels);
}

} // namespace

Document session_document(const NamedSession& named, const Wording& wording) {
    const Session& session = *named.session;
    const Comparison devices{.sides = sides_of({named})};
    const Diagnosis diagnosis = diagnose(session);
    const std::string title = wording.title.value_or(session.title);
    Document document{trim(title).empty() ? usual_title(session, devices.sides) : title};
    Blocks& blocks = document.blocks;
    blocks.emplace_back(Paragraph{origin_of(session), Tone::muted});
    add_verdicts(blocks, verdicts_of(session, diagnosis));
    blocks.emplace_back(Paragraph{account_of(session, diagnosis), Tone::lead});
    add_notes(blocks, wording.notes.value_or(session.notes));
    add_section(blocks, {"Your list of products"},
                [&] { add_lists(blocks, session, diagnosis, wording.with_plots); });
    add_section(blocks, {"Findings"}, [&] {
        add_table(blocks, failures_table(session));
        blocks.insert(blocks.end(), diagnosis.findings.begin(), diagnosis.findings.end());
        add_table(blocks, checks_table(diagnosis.not_checked, "Not checked", "Why"));
    });
    add_trace_blocks(blocks, session, wording);
    add_section(blocks, {"Headlines"}, [&] { add_table(blocks, figures_table(session, diagnosis)); });
    if (wording.with_plots) {
        add_section(blocks, {"Plots"}, [&] { add_plots(blocks, devices, false); });
    }
    add_section(blocks, {"The number types' errors"},
                [&] { add_gemm_table(blocks, errors_table(session), ViewKind::errors); });
    add_section(blocks, {"Conditions"}, [&] {
        if (wording.with_plots) {
            add_timeline(blocks, "Sensors", session, diagnosis);
        }
        add_table(blocks, conditions_table(devices));
        for (Readings& readings : readings_of(session)) {
            blocks.emplace_back(Heading{readings.title, true});
            add_table(blocks, std::move(readings.table));
        }
        add_table(blocks, checks_table(diagnosis.passed, "Check", "What it saw"), "Checks that passed");
    });
    blocks.emplace_back(Heading{"Method"});
    blocks.emplace_back(Paragraph{session.watch ? watching_text : sampling_text});
    add_notes(blocks, is_fully_traced(session) ? tracing_text : "");
    add_notes_on_figures(blocks, devices.sides);
    add_table(blocks, methods_table(devices.sides));
    blocks.emplace_back(Heading{"To repeat the run"});
    add_commands(blocks, session);
    add_section(blocks, {"All results"}, [&] { add_results(blocks, session, diagnosis); });
    return document;
}

} // namespace gpuwb
