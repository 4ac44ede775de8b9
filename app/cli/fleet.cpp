#include "app/cli/fleet.hpp"

#include "app/cli/measuring.hpp"
#include "app/cli/page.hpp"
#include "core/fleet/fleet_check.hpp"
#include "core/fleet/fleet_text.hpp"
#include "core/fleet/host_list.hpp"
#include "core/fleet/trend_text.hpp"
#include "core/model/errors.hpp"
#include "core/model/text.hpp"
#include "core/system/terminal.hpp"

#include <fmt/core.h>

#include <cmath>
#include <span>

namespace gpuwb::cli {
namespace {

/// With these, the verdict is still on a terminal's screen when the output ends.
constexpr std::size_t most_rows = 12;
constexpr std::size_t most_sentences = 5;
constexpr std::size_t most_plotted_runs = 40;

Digests digests_of(const std::vector<std::string>& paths) {
    return paths.empty() ? read_history_digests() : read_digests(paths);
}

FleetOrder order_of(const Options& options, const FleetOptions& measuring) {
    FleetOrder order{.choice = {join(options.hosts, "\n"), options.launchers, measuring.partition,
                                measuring.nodes, measuring.login, measuring.srun_options,
                                options.remote_program},
                     .devices = measuring.devices,
                     .folder = options.output.value_or(""),
                     .report = tell};
    for (const std::string& file : measuring.hosts_files) {
        order.choice.hosts += "\n" + join(hosts_in_file(file), "\n");
    }
    order.most_at_once = measuring.jobs.value_or(order.most_at_once);
    if (!measuring.time_limit.empty()) {
        order.choice.time_limit_s = read_seconds("--time-limit", measuring.time_limit);
    }
    const bool asks_for_more =
        !options.hosts.empty() || options.output || measuring.jobs || !measuring.devices.empty() ||
        !(measuring.time_limit + measuring.login + measuring.srun_options + options.remote_program).empty();
    if (asks_for_more && !order.choice.any()) {
        throw InputError("those options are for measuring, so name machines with --host, --hosts-file, "
                         "--via, --partition or --nodelist");
    }
    return order;
}

std::string fleet_text(const Fleet& fleet, bool all) {
    Page page;
    page.paragraph("", verdict(fleet));
    const std::span rows =
        std::span(fleet.rows).first(all ? fleet.rows.size() : std::min(most_rows, fleet.rows.size()));
    for (const FleetRow& row : rows.first(all ? rows.size() : std::min(most_sentences, rows.size()))) {
        if (row.state != RowState::usual) {
            page.line();
            page.paragraph("  ", row.label + ": " + describe(row));
        }
    }
    if (!rows.empty()) {
        page.line();
        Table table = heat_map(fleet);
        table.rows.resize(rows.size());
        page.table(table);
        page.line();
        page.paragraph("", heat_map_legend);
    }
    if (rows.size() < fleet.rows.size()) {
        page.line(fmt::format("These are the worst {} of {} rows; --all gives every one.", rows.size(),
                              fleet.rows.size()));
    }
    for (const std::string& note : notes_on(fleet)) {
        page.paragraph("", note);
    }
    return page.text();
}

/// A bar for each of the latest runs, which is higher for a faster one. Noise stays flat: the whole height
/// is at least a fifth of the speed.
std::string bars_of(const CardTrend& trend, const TrendSeries& series) {
    constexpr auto bars = std::to_array<std::string_view>({"█", "▇", "▆", "▅", "▄", "▃", "▂", "▁"});
    const std::size_t first = trend.runs.size() - std::min(most_plotted_runs, trend.runs.size());
    double top = -HUGE_VAL;
    double bottom = HUGE_VAL;
    for (const TrendPoint& point : series.points) {
        if (point.run >= first && !point.disturbed) {
            top = std::max(top, series.latest.log_speed(point.median));
            bottom = std::min(bottom, series.latest.log_speed(point.median));
        }
    }
    std::string text;
    for (std::size_t run = first; run < trend.runs.size(); ++run) {
        text += run > first && std::ranges::binary_search(trend.driver_changes, run) ? "|" : "";
        const auto point = std::ranges::find(series.points, run, &TrendPoint::run);
        if (point == series.points.end() || point->disturbed) {
            text += point == series.points.end() ? " " : "?";
            continue;
        }
        const double depth = (top - series.latest.log_speed(point->median)) / std::max(0.2, top - bottom);
        text += bars.at(static_cast<std::size_t>(std::lround(depth * (bars.size() - 1))));
    }
    return text;
}

void add_trend(Page& page, const CardTrend& trend) {
    const std::string first = date_of(trend.runs.front());
    const std::string last = date_of(trend.runs.back());
    page.line(fmt::format("{}, {} {}", trend.label, counted(trend.runs.size(), "run"),
                          first == last ? "on " + last : fmt::format("from {} to {}", first, last)));
    page.paragraph("  ", verdict(trend));
    page.line();
    Table table{.columns = {{"Figure"}, {"Runs"}, {"Latest", true}, {"Trend"}, {"Point"}}};
    std::vector<std::string> sentences;
    for (const TrendSeries& series : trend.series) {
        const HeadlineFigure& figure = series.latest;
        table.rows.push_back({{figure.title},
                              {bars_of(trend, series)},
                              {format_quantity(figure.median, figure.unit)},
                              {state_text(series)},
                              {figure.point}});
        for (const TrendChange& change : series.changes) {
            sentences.push_back(describe(trend, series, change));
        }
    }
    for (const std::size_t run : trend.driver_changes) {
        sentences.push_back(driver_change_text(trend, run));
    }
    page.table(table);
    page.line();
    for (const std::string& sentence : sentences) {
        page.paragraph("  ", sentence);
    }
    if (!sentences.empty()) {
        page.line();
    }
}

std::string trends_text(const std::vector<CardTrend>& trends) {
    Page page;
    for (const CardTrend& trend : trends) {
        add_trend(page, trend);
    }
    page.line(trends.empty()
                  ? "No run has measured a card. gpuwb check makes one."
                  : "A higher bar is a faster run, ? is a disturbed one, and | is a change of driver.");
    return page.text();
}

} // namespace

int fleet(const std::vector<std::string>& paths, const Options& options, const FleetOptions& measuring) {
    const FleetOrder order = order_of(options, measuring);
    Digests digests = order.choice.any() ? read_digests(paths) : digests_of(paths);
    if (!digests.unread.empty() && (order.choice.any() || (digests.cards.empty() && !options.json))) {
        throw InputError(digests.unread.front().reason);
    }
    bool has_bad_file = !digests.unread.empty();
    bool interrupted = false;
    if (order.choice.any()) {
        survive_closed_streams();
        const Interruption interruption;
        FleetOutcome outcome = check_fleet(order, interruption.token());
        std::ranges::move(outcome.digests.cards, std::back_inserter(digests.cards));
        digests.absent = std::move(outcome.digests.absent);
        std::ranges::for_each(outcome.unsaved, tell);
        has_bad_file = !outcome.unsaved.empty();
        interrupted = interruption.token().stop_requested();
    }
    const Fleet judged = judge_fleet(std::move(digests));
    print(options.json ? fleet_json(judged) : fleet_text(judged, options.all_checks));
    return interrupted                           ? exit_interrupted
           : judged.state() == FleetState::odd   ? exit_point_failed
           : has_bad_file                        ? exit_bad_input
           : judged.state() == FleetState::alike ? exit_done
                                                 : exit_not_judged;
}

int trend(const std::vector<std::string>& paths, const Options& options) {
    Digests digests = digests_of(paths);
    if (!digests.cards.empty() || digests.unread.empty()) {
        const std::vector<CardTrend> trends = trends_of(std::move(digests.cards));
        print(options.json ? trend_json(trends) : trends_text(trends));
    }
    for (const UnreadFile& unread : digests.unread) {
        tell(unread.reason);
    }
    return digests.unread.empty() ? exit_done : exit_bad_input;
}

} // namespace gpuwb::cli
