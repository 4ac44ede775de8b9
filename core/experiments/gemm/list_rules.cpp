#include "core/experiments/gemm/breakdown.hpp"
#include "core/model/text.hpp"

#include <fmt/core.h>

#include <set>

namespace gpuwb::gemm {
namespace {

constexpr const char* id = "gemm-list";
constexpr double least_saved_share = 0.03;
constexpr std::size_t most_named = 3;

std::string advice_on(const BreakdownRow& row, const Trial& change) {
    switch (change.kind) {
    case TrialKind::padded:
        return fmt::format("Pad {} with zeros to {}.", row.label(), change.change);
    case TrialKind::layout:
        return fmt::format("Store the matrices of {} so that the call is {}.", row.label(), change.change);
    default:
        return fmt::format("Run {} through cuBLASLt; algorithm=search prints the configuration.",
                           row.label());
    }
}

Finding savings_of(const Session& session, const Breakdown& breakdown) {
    std::vector<BreakdownRow> rows = breakdown.rows;
    std::erase_if(rows, [](const BreakdownRow& row) { return row.best_change() == nullptr; });
    std::ranges::stable_sort(rows, std::greater{}, &BreakdownRow::best_saved_s);
    std::set<std::size_t> results;
    std::vector<std::string> evidence;
    std::vector<std::string> advice;
    for (const BreakdownRow& row : std::span(rows).first(std::min(rows.size(), most_named))) {
        const Trial& change = *row.best_change();
        results.insert(row.result.value_or(0));
        evidence.push_back(fmt::format("{} ran {} as fast, which saves {}", row.label(),
                                       factor_text(change.speed), time_text(row.best_saved_s())));
        advice.push_back(advice_on(row, change));
    }
    const double share = breakdown.best_saved_s() / breakdown.total_s();
    return {.id = id,
            .headline = fmt::format("On {}, changing {} would save {} of the list's time",
                                    label_of(session, breakdown), counted(rows.size(), "product"),
                                    format_percent(share)),
            .evidence = "Changed, and timed in turn with the call as it is, " + join(evidence, "; ") +
                        (rows.size() > most_named ? ". The list's savings have the rest." : "."),
            .action = join(advice, " "),
            .results = {results.begin(), results.end()},
            .cost = share};
}

} // namespace

void explain_lists(const Session& session, Diagnosis& diagnosis) {
    const std::vector<std::size_t> disturbed = diagnosis.disturbed();
    for (const Breakdown& breakdown : breakdowns(session)) {
        if (!breakdown.has_tried(TrialKind::layout) && !breakdown.has_tried(TrialKind::search)) {
            continue;
        }
        if (std::ranges::any_of(breakdown.rows, [&](const BreakdownRow& row) {
                return row.result && std::ranges::binary_search(disturbed, *row.result);
            })) {
            diagnosis.not_checked.push_back({id, "other work disturbed some of the list's products"});
        } else if (breakdown.best_saved_s() >= least_saved_share * breakdown.total_s()) {
            diagnosis.findings.push_back(savings_of(session, breakdown));
        } else {
            diagnosis.passed.push_back(
                {id,
                 fmt::format("On {}, the changes that were tried do not clearly save {} of the list's time",
                             label_of(session, breakdown), format_percent(least_saved_share))});
        }
    }
}

} // namespace gpuwb::gemm
