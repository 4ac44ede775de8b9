#include "core/fleet/trend_chart.hpp"

#include "core/fleet/trend_text.hpp"

#include <fmt/core.h>

namespace gpuwb {

Chart trend_chart(const CardTrend& trend, const TrendSeries& series) {
    const HeadlineFigure& figure = series.latest;
    Chart chart{.x = {.label = "Runs, by their dates in UTC"},
                .y = {.label = figure.title, .unit = figure.unit}};
    Series& line = chart.series.emplace_back(Series{.label = figure.point});
    for (const TrendPoint& point : series.points) {
        const CardDigest& run = trend.runs[point.run];
        const auto place = static_cast<double>(point.run);
        chart.x.ticks[place] = date_of(run);
        line.points.push_back(
            {place, point.median, point.median, point.median, point.disturbed,
             fmt::format("{}\n{}\nDriver {}{}", run.started, format_quantity(point.median, figure.unit),
                         run.driver, point.disturbed ? "\nDisturbed by other work" : "")});
    }
    // They stand a little apart, since a new driver and a new level often come together.
    for (const std::size_t run : trend.driver_changes) {
        chart.marks.push_back({static_cast<double>(run) - 0.55, "The driver changed"});
    }
    for (const TrendChange& change : series.changes) {
        chart.marks.push_back({static_cast<double>(change.last_before) + 0.55,
                               change.kind == ChangeKind::drift ? "A drift began" : "A step"});
    }
    return chart;
}

} // namespace gpuwb
