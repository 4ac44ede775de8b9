#include "app/cli/comparing.hpp"

#include "app/cli/commands.hpp"
#include "app/cli/page.hpp"
#include "app/cli/trace_text.hpp"
#include "core/fleet/fleet_text.hpp"
#include "core/model/errors.hpp"
#include "core/model/text.hpp"
#include "core/reports/comparison_json.hpp"
#include "core/reports/trace_formats.hpp"
#include "core/views/comparison_text.hpp"
#include "core/views/comparison_views.hpp"

#include <fmt/core.h>

#include <charconv>

namespace gpuwb::cli {
namespace {

void add_table(Page& page, const Table& table) {
    if (!table.rows.empty()) {
        page.table(table);
        page.line();
    }
}

std::string comparison_text(const Comparison& comparison) {
    Page page;
    // At both ends, since a terminal shows the last lines and a pager the first.
    const std::string odd = odd_one_among(comparison);
    if (!odd.empty()) {
        page.paragraph("", odd);
        page.line();
    }
    for (const Pairing& pairing : comparison.pairings) {
        std::vector<const Contrast*> points;
        std::vector<const Contrast*> headlines;
        for (const Contrast& point : pairing.points) {
            if (point.baseline && point.other && point.judgement.change != Change::same) {
                points.push_back(&point);
            }
        }
        for (const Contrast& headline : pairing.headlines) {
            headlines.push_back(&headline);
        }
        page.line(pairing_text(comparison, pairing));
        page.line();
        add_table(page, differences_table(comparison, pairing));
        add_table(page, contrasts_table(comparison, pairing, points, true));
        add_table(page, contrasts_table(comparison, pairing, headlines, false));
    }
    for (const std::string& paragraph : sentences(comparison)) {
        page.paragraph("", paragraph);
        page.line();
    }
    page.paragraph("", verdict(comparison));
    if (!odd.empty()) {
        page.line();
        page.paragraph("", odd + " gpuwb fleet with the same files says more.");
    }
    return page.text();
}

/// "10" and "10%" are a slowdown of 1.10.
double read_threshold(std::string_view typed) {
    const std::string_view text = trim(typed);
    double percent = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), percent);
    const std::string_view unit = trim(text.substr(end - text.data()));
    if (error != std::errc{} || !(unit.empty() || unit == "%") || !(percent >= 0 && percent <= 1e6)) {
        throw InputError(fmt::format("--threshold takes a percentage such as 10 or 12.5%, not '{}'", typed));
    }
    if (1 + percent / 100 < least_effect) {
        throw InputError(
            fmt::format("--threshold is in percent and starts at 5, since runs differ by nearly as much; "
                        "for a tenth write 10, not '{}'",
                        typed));
    }
    return 1 + percent / 100;
}

CompareOptions options_of(const CompareFlags& flags, const std::vector<Side>& sides) {
    CompareOptions options{.least_slowdown =
                               flags.threshold ? read_threshold(*flags.threshold) : least_effect};
    const std::vector<std::string> known = tests_in(Comparison{sides});
    for (const std::string& typed : flags.tests) {
        if (std::ranges::count(known, options.tests.emplace_back(lowercase(trim(typed)))) == 0) {
            throw InputError(
                fmt::format("the test '{}' was not measured; choose from {}", typed, join(known)));
        }
    }
    return options;
}

/// Nothing unless a flag asks for one.
std::optional<Gate> gate_of(const Comparison& comparison, const CompareFlags& flags) {
    if (!flags.fail_on_regression && !flags.fail_on_warning) {
        return std::nullopt;
    }
    return worse_of(flags.fail_on_regression ? regression_gate(comparison) : Gate{},
                    flags.fail_on_warning ? warning_gate(comparison) : Gate{});
}

} // namespace

std::string comparison_output(const std::vector<NamedSession>& sessions, bool json) {
    const Comparison comparison = compare(sides_of(sessions));
    return json ? comparison_json(comparison) : comparison_text(comparison);
}

int compare_files(const Selection& selection, bool json, const CompareFlags& flags) {
    const std::vector<NamedSession> sessions = load_all(selection.files);
    if (any_trace(sessions)) {
        if (flags.fail_on_regression || flags.fail_on_warning || flags.threshold || !flags.tests.empty() ||
            !selection.devices.empty()) {
            throw InputError("a comparison of traces takes no option but --json: one run of each is too "
                             "little for a gate");
        }
        const TraceComparison traces = compare_traces(sessions);
        print(json ? comparison_json(traces, sessions) : trace_comparison_text(traces));
        return exit_done;
    }
    const std::vector<Side> sides = chosen_sides(selection, sessions);
    const Comparison comparison = compare(sides, options_of(flags, sides));
    const std::optional<Gate> gate = gate_of(comparison, flags);
    print(json ? comparison_json(comparison, gate) : comparison_text(comparison));
    if (!gate || gate->state == GateState::passed) {
        return exit_done;
    }
    const bool failed = gate->state == GateState::failed;
    for (const std::string& reason : gate->reasons) {
        tell((failed ? "failed: " : "could not be judged: ") + reason);
    }
    return failed ? exit_point_failed : exit_not_judged;
}

} // namespace gpuwb::cli
