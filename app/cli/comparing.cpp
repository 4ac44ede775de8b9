#include "app/cli/comparing.hpp"

#include "app/cli/commands.hpp"
#include "app/cli/page.hpp"
#include "core/model/errors.hpp"
#include "core/model/lists.hpp"
#include "core/model/text.hpp"
#include "core/reports/comparison_json.hpp"
#include "core/reports/export.hpp"
#include "core/storage/session_file.hpp"
#include "core/system/terminal.hpp"
#include "core/views/comparison_text.hpp"
#include "core/views/comparison_views.hpp"

#include <fmt/core.h>

namespace gpuwb::cli {
namespace {

std::vector<NamedSession> load_all(const std::vector<std::string>& files) {
    std::vector<NamedSession> sessions;
    sessions.reserve(files.size());
    for (const std::string& file : files) {
        sessions.push_back({std::make_shared<const Session>(load_session(file)),
                            std::filesystem::path(file).stem().string()});
    }
    return sessions;
}

std::vector<Side> only(const std::vector<std::string>& devices, const std::vector<Side>& sides) {
    std::vector<std::string> wanted;
    std::vector<std::string> known;
    for (const std::string& device : devices) {
        add_once(wanted, lowercase(trim(device)));
    }
    for (const Side& side : sides) {
        add_once(known, side.device);
    }
    std::vector<Side> kept;
    for (const std::string& device : wanted) {
        if (std::ranges::count(known, device) == 0) {
            throw InputError(fmt::format("'{}' was not measured; choose from {}", device, join(known)));
        }
        std::ranges::copy_if(sides, std::back_inserter(kept),
                             [&](const Side& side) { return side.device == device; });
    }
    std::ranges::stable_sort(kept, {}, &Side::source);
    return kept;
}

/// Every file must take part: a comparison that quietly lost one would pass for a clean one.
std::vector<Side> chosen_sides(const Selection& selection, const std::vector<NamedSession>& sessions) {
    std::vector<Side> sides = sides_of(sessions);
    if (!selection.devices.empty() && !sides.empty()) {
        sides = only(selection.devices, sides);
    }
    for (std::size_t i = 0; i < sessions.size(); ++i) {
        if (std::ranges::count(sides, i, &Side::source) == 0) {
            throw InputError(fmt::format("{} has no points to compare{}", selection.files[i],
                                         sessions[i].session->watch ? ": it is a watch of a program"
                                         : selection.devices.empty()
                                             ? ""
                                             : " on " + join(selection.devices, " or ")));
        }
    }
    if (sides.size() < 2) {
        throw InputError("a comparison takes two sessions, or one with two measured devices");
    }
    return sides;
}

void add_table(Page& page, const Table& table) {
    if (!table.rows.empty()) {
        page.table(table);
        page.line();
    }
}

std::string comparison_text(const Comparison& comparison) {
    Page page;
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
    return page.text();
}

} // namespace

std::string comparison_output(const std::vector<NamedSession>& sessions, bool json) {
    const Comparison comparison = compare(sides_of(sessions));
    return json ? comparison_json(comparison) : comparison_text(comparison);
}

int compare_files(const Selection& selection, bool json, bool fail_on_regression) {
    const Comparison comparison = compare(chosen_sides(selection, load_all(selection.files)));
    print(json ? comparison_json(comparison) : comparison_text(comparison));
    if (fail_on_regression && comparison.regressions() > 0) {
        return exit_point_failed;
    }
    if (fail_on_regression && comparison.compared() == 0) {
        throw InputError("no point was measured on both sides, so a regression cannot be ruled out");
    }
    return exit_done;
}

int export_files(const Selection& selection, const ExportOptions& options) {
    const ReportFormat format = format_of(options.output);
    for (const std::string& file : selection.files) {
        std::error_code absent;
        if (std::filesystem::equivalent(file, options.output, absent) &&
            (options.anonymous || format != ReportFormat::gpuwb)) {
            throw InputError(fmt::format(
                "{} is the session itself, which would be lost; give -o another name", options.output));
        }
    }
    Export job{.file = options.output,
               .sessions = load_all(selection.files),
               .anonymous = options.anonymous,
               .title = options.title,
               .notes = options.notes};
    if (job.sessions.size() > 1 || options.compare || !selection.devices.empty()) {
        std::vector<ChosenSide>& chosen = job.chosen.emplace();
        for (const Side& side : chosen_sides(selection, job.sessions)) {
            chosen.push_back({side.source, side.device});
        }
    }
    const Interruption interruption;
    try {
        export_report(std::move(job), interruption.token());
    } catch (const InputError&) {
        if (interruption.token().stop_requested()) {
            return exit_interrupted;
        }
        throw;
    }
    tell("wrote " + options.output);
    return exit_done;
}

} // namespace gpuwb::cli
