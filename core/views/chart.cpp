#include "core/views/chart.hpp"

#include "core/model/lists.hpp"
#include "core/model/text.hpp"
#include "core/views/selection.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace gpuwb {
namespace {

std::string joined(const std::string& first, const std::string& second) {
    return second.empty() ? first : first + ", " + second;
}

class ChartBuilder {
public:
    ChartBuilder(const Session& session, const Diagnosis& diagnosis, const Experiment& experiment,
                 const View& view)
        : session_(&session), diagnosis_(&diagnosis), experiment_(&experiment), subject_(&view.subject),
          metric_(experiment.metric(view.subject.metrics.front())),
          variants_(session, experiment, view.subject), chosen_(select(session, experiment, view.subject)),
          chart_{.kind = view.kind,
                 .y = {.label = metric_->label, .unit = metric_->unit, .log = view.log_y}} {}

    Chart sweep(bool even_x) {
        const bool shapes = subject_->x.size() > 1;
        const Parameter& parameter = *experiment_->parameter(subject_->x.front());
        // Shapes stand side by side in order of their work, and so do values that start from 0.
        const bool evenly = shapes || parameter.min == 0 || even_x;
        chart_.x = {.label = shapes ? join(subject_->x, " × ") : parameter.label,
                    .unit = parameter.unit,
                    .log = !evenly};
        std::map<std::pair<double, std::string>, double> places;
        for (const std::size_t index : chosen_) {
            places[place_key(index)] = 0;
        }
        for (auto& [key, place] : places) {
            place = evenly ? static_cast<double>(chart_.x.ticks.size()) : key.first;
            chart_.x.ticks[place] =
                shapes || parameter.min == 0
                    ? key.second
                    : format_exact(static_cast<std::uint64_t>(std::min(key.first, 0x1p63)), parameter.unit);
        }
        for (const std::size_t index : chosen_) {
            for (const std::string& id : subject_->metrics) {
                const MetricInfo& metric = *experiment_->metric(id);
                series_of(index, subject_->metrics.size() > 1 ? &metric : nullptr)
                    .points.push_back(point_of(index, metric, places[place_key(index)]));
            }
            chart_.y.label = subject_->metrics.size() > 1 ? "" : chart_.y.label;
            if (const auto limit = limit_of(*session_, session_->results[index], *subject_)) {
                add_once(chart_.limits, *limit);
            }
        }
        for (Series& series : chart_.series) {
            std::ranges::stable_sort(series.points, {}, &ChartPoint::x);
        }
        return chart_;
    }

    Chart bars() {
        const bool several_metrics = subject_->metrics.size() > 1;
        if (several_metrics) {
            chart_.y.label.clear();
        }
        chart_.reference = metric_->unit == Unit::ratio ? std::optional(1.0) : std::nullopt;
        for (const std::size_t index : chosen_) {
            for (const std::string& id : subject_->metrics) {
                const MetricInfo& metric = *experiment_->metric(id);
                const auto place = static_cast<double>(chart_.x.ticks.size());
                Series& series = series_of(index);
                // A size that is the same for all says nothing, but a shape does.
                const bool shape = subject_->x.size() > 1;
                chart_.x.ticks[place] = joined(
                    joined(series.label, shape ? x_text(point_at(index), *experiment_, *subject_) : ""),
                    several_metrics ? lowercase(metric.label) : "");
                series.points.push_back(point_of(index, metric, place));
            }
        }
        return chart_;
    }

    /// A column for each value of the parameter `across`, and a row for each of the other parameters'
    /// combinations that has several of them.
    Chart heat_map(const std::string& across) {
        std::vector<std::string> columns;
        for (const std::size_t index : chosen_) {
            Point row = point_at(index);
            const auto column = static_cast<double>(add_once(columns, value_text(row, experiment_, across)));
            chart_.x.ticks[column] = value_text(row, experiment_, across);
            row.params.erase(across);
            series_named(joined(session_->label_of(row.device), point_text(row, *experiment_, *subject_)),
                         index)
                .points.push_back(point_of(index, *metric_, column));
        }
        std::erase_if(chart_.series, [](const Series& series) { return series.points.size() < 2; });
        for (Series& series : chart_.series) {
            const double best = std::ranges::max(series.points, {}, &ChartPoint::y).y;
            std::ranges::stable_sort(series.points, {}, &ChartPoint::x);
            for (ChartPoint& point : series.points) {
                point.share_of_best = point.y / best;
            }
        }
        return chart_;
    }

    Chart stack() {
        chart_.y.label.clear();
        for (const std::size_t index : chosen_) {
            const auto place = static_cast<double>(chart_.x.ticks.size());
            Series& series = series_of(index);
            chart_.x.ticks[place] = series.label;
            double total = 0;
            for (const std::string& id : subject_->metrics) {
                ChartPoint& point =
                    series.points.emplace_back(point_of(index, *experiment_->metric(id), place));
                point.label = experiment_->metric(id)->label;
                point.low = total;
                point.high = total += point.y;
            }
        }
        return chart_;
    }

    Chart timeline() {
        chart_.x = {.label = "Time since the load began", .unit = Unit::seconds};
        for (const std::size_t index : chosen_) {
            const Metric& metric = *session_->results[index].metric(metric_->id);
            Series& series = series_of(index);
            series.points.clear(); // a file may hold a point twice
            for (std::size_t i = 0; i < metric.times_s.size(); ++i) {
                const double value = metric.samples[i];
                series.points.push_back(
                    {metric.times_s[i], value, value, value, false,
                     fmt::format("{}\n{} at {}", series.label, format_quantity(value, metric_->unit),
                                 format_quantity(metric.times_s[i], Unit::seconds))});
            }
            std::ranges::stable_sort(series.points, {}, &ChartPoint::x);
            if (const auto limit = limit_of(*session_, session_->results[index], *subject_)) {
                add_once(chart_.limits, *limit);
            }
        }
        std::erase_if(chart_.series, [](const Series& series) { return series.points.empty(); });
        return chart_;
    }

    /// All series share the bins, which are equal on a logarithmic axis.
    Chart distribution() {
        constexpr int bins = 90;
        chart_.x = {.label = metric_->label, .unit = metric_->unit, .log = true};
        chart_.y = {.label = "Share of samples", .unit = Unit::share};
        double least = std::numeric_limits<double>::max();
        double most = std::numeric_limits<double>::lowest();
        for (const std::size_t index : chosen_) {
            const auto [low, high] = std::ranges::minmax(samples_of(index));
            least = std::min(least, std::log(low) - 0.1);
            most = std::max(most, std::log(high) + 0.1);
        }
        const double width = (most - least) / bins;
        for (const std::size_t index : chosen_) {
            std::vector<std::size_t> counts(bins);
            for (const double sample : samples_of(index)) {
                ++counts.at(static_cast<std::size_t>((std::log(sample) - least) / width));
            }
            Series& series = series_of(index);
            series.points.clear(); // a file may hold a point twice
            for (int bin = 0; bin < bins; ++bin) {
                const double middle = std::exp(least + (bin + 0.5) * width);
                const double share =
                    static_cast<double>(counts[bin]) / static_cast<double>(samples_of(index).size());
                series.points.push_back(
                    {middle, share, share, share, false,
                     fmt::format("{}\n{} near {}", series.label, counted(counts[bin], "sample"),
                                 format_quantity(middle, metric_->unit))});
            }
            const Summary& summary = session_->results[index].metric(metric_->id)->summary;
            const auto outliers = std::ranges::count_if(
                samples_of(index), [&](double sample) { return sample > 3 * summary.median; });
            series.note =
                fmt::format("p50 {}, p99 {}, {}", format_quantity(summary.median, metric_->unit),
                            format_quantity(summary.p99, metric_->unit), counted(outliers, "outlier"));
        }
        return chart_;
    }

private:
    [[nodiscard]] const Point& point_at(std::size_t index) const { return session_->results[index].point; }
    [[nodiscard]] const std::vector<double>& samples_of(std::size_t index) const {
        return session_->results[index].metric(metric_->id)->samples;
    }
    [[nodiscard]] std::pair<double, std::string> place_key(std::size_t index) const {
        return {x_of(point_at(index), *subject_), x_text(point_at(index), *experiment_, *subject_)};
    }
    [[nodiscard]] std::string label_of(const Point& point) const {
        return joined(session_->label_of(point.device), variants_.label(point));
    }

    Series& series_named(const std::string& label, std::size_t index, std::size_t variant = 0) {
        const auto found = std::ranges::find(chart_.series, label, &Series::label);
        return found != chart_.series.end()
                   ? *found
                   : chart_.series.emplace_back(
                         Series{label, device_number(*session_, point_at(index).device), variant});
    }

    /// With a metric, the series is that metric's alone.
    Series& series_of(std::size_t index, const MetricInfo* metric = nullptr) {
        const Point& point = point_at(index);
        return series_named(joined(label_of(point), metric != nullptr ? lowercase(metric->label) : ""), index,
                            variants_.number(point) + (metric != nullptr && metric != metric_ ? 1 : 0));
    }

    [[nodiscard]] ChartPoint point_of(std::size_t index, const MetricInfo& info, double x) const {
        const Result& result = session_->results[index];
        const Metric& metric = *result.metric(info.id);
        const Summary& summary = metric.summary;
        const auto flags = diagnosis_->flags(index);
        const auto text = [&](double value) { return format_quantity(value, info.unit); };
        // A ratio is an estimate, of which the interval matters and not the spread.
        const bool estimate = info.unit == Unit::ratio;
        const double low = estimate ? summary.low : summary.p10;
        const double high = estimate ? summary.high : summary.p90;
        const std::string read_out = fmt::format(
            "{}\n{}: {}\n{} of {} from {} to {}\n{}{}",
            joined(label_of(result.point), x_text(result.point, *experiment_, *subject_)), info.label,
            text(summary.median), estimate ? "95% interval" : "80%", counted(metric.samples.size(), "sample"),
            text(low), text(high), result.measurement ? result.measurement->method : "",
            flags.empty() ? "" : "\nFlagged: " + join(flags));
        return {x, summary.median, low, high, !flags.empty(), read_out};
    }

    const Session* session_;
    const Diagnosis* diagnosis_;
    const Experiment* experiment_;
    const Subject* subject_;
    const MetricInfo* metric_;
    Variants variants_;
    std::vector<std::size_t> chosen_;
    Chart chart_;
};

} // namespace

Chart make_chart(const Session& session, const Diagnosis& diagnosis, const Experiment& experiment,
                 const View& view) {
    ChartBuilder builder(session, diagnosis, experiment, view);
    switch (view.kind) {
    case ViewKind::sweep:
        return builder.sweep(view.even_x);
    case ViewKind::heat_map:
        return builder.heat_map(view.across);
    case ViewKind::stack:
        return builder.stack();
    case ViewKind::calls: // which is a table
        return {};
    case ViewKind::bars:
        return builder.bars();
    case ViewKind::timeline:
        return builder.timeline();
    case ViewKind::distribution:
        break;
    }
    return builder.distribution();
}

} // namespace gpuwb
