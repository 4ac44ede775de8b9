#include "core/views/roofline.hpp"

#include "core/experiments/catalogue.hpp"
#include "core/model/lists.hpp"
#include "core/views/chart_points.hpp"
#include "core/views/selection.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

/// Clocks differ between points, so a rate must pass a roof by this factor to be above it.
constexpr double clearly_above = 1.1;

/// A result that declares a place.
struct Placed {
    Shown shown;
    RooflinePlace place;
    const Experiment* experiment = nullptr;
    const MetricInfo* metric = nullptr;

    [[nodiscard]] double intensity() const { return place.operations_per_byte.value_or(0); }
    [[nodiscard]] double rate() const {
        return place.operations_per_work * shown.result().metric(metric->id)->summary.median;
    }
    [[nodiscard]] double bytes_per_second() const { return rate() / intensity(); }
    [[nodiscard]] bool is_disturbed() const {
        return std::ranges::binary_search(shown.layer->diagnosis->disturbed(), shown.index);
    }
    /// To follow the name of a figure that rests on this point.
    [[nodiscard]] std::string doubt() const { return is_disturbed() ? " (disturbed)" : ""; }
};

std::optional<Placed> placed(const Shown& shown) {
    const PointFacts facts = facts_of(shown.result());
    const Experiment* experiment = find_experiment(shown.point().test);
    if (!facts.roofline || experiment == nullptr || shown.result().metric(facts.leading_metric) == nullptr) {
        return std::nullopt;
    }
    return Placed{shown, *facts.roofline, experiment, experiment->metric(facts.leading_metric)};
}

struct Roof {
    std::string types;
    std::string kind; ///< To follow the types.
    double rate = 0;
    bool is_measured_peak = false;
};

/// What one layer has to show.
struct Parts {
    std::vector<Placed> peaks;
    std::vector<Placed> sweep;
    std::vector<Placed> others;

    Parts(const std::vector<Layer>& layers, const Layer& layer, const Experiment& experiment,
          const View& view) {
        const std::vector<std::size_t> own = select(*layer.session, experiment, view.subject);
        for (std::size_t index = 0; index < layer.session->results.size(); ++index) {
            const Shown shown(layers, layer, index);
            const auto each = shown.point().device == layer.device ? placed(shown) : std::nullopt;
            if (each && std::ranges::binary_search(own, index)) {
                (each->intensity() > 0 ? sweep : peaks).push_back(*each);
            } else if (each && each->intensity() > 0) {
                others.push_back(*each);
            }
        }
    }

    [[nodiscard]] const Placed* peak_of(const std::string& type) const {
        const auto found = std::ranges::find(peaks, type, [](const Placed& peak) { return peak.place.type; });
        return found != peaks.end() ? &*found : nullptr;
    }

    /// The one that the sweep rises to, or else the first; null if there is none.
    [[nodiscard]] const Placed* main_peak() const {
        return !sweep.empty() ? peak_of(sweep.front().place.type) : peaks.empty() ? nullptr : &peaks.front();
    }

    /// The point that gives the slope, or null. Only one that is far under its peak shows what the memory can
    /// do.
    [[nodiscard]] const Placed* memory_point() const {
        const Placed* peak = main_peak();
        const Placed* best = nullptr;
        for (const Placed& point : sweep) {
            if (peak != nullptr && point.rate() < peak->rate() / 2 &&
                (best == nullptr || point.bytes_per_second() > best->bytes_per_second())) {
                best = &point;
            }
        }
        return best;
    }

    /// The slope.
    [[nodiscard]] std::optional<double> bytes_per_second() const {
        const Placed* point = memory_point();
        return point != nullptr ? std::optional(point->bytes_per_second()) : std::nullopt;
    }
};

Roof roof_of(const Placed& peak) {
    return {peak.place.type, " peak" + peak.doubt(), peak.rate(), true};
}

/// The arithmetic limit that the point's own test holds it against.
std::optional<Limit> declared_limit(const Placed& point) {
    for (const Headline& headline : point.experiment->headlines) {
        const auto limit = limit_of(*point.shown.layer->session, point.shown.result(), headline.subject);
        if (limit && limit->resource == Resource::arithmetic) {
            return limit;
        }
    }
    return std::nullopt;
}

/// The roof that a type needs beside the main peak, given its fastest point.
std::optional<Roof> roof_over(const Placed& fastest, const Parts& parts, const Placed& main_peak) {
    const std::string& type = fastest.place.type;
    const Placed* own_peak = parts.peak_of(type);
    const double own_rate = own_peak != nullptr ? own_peak->rate() : 0;
    // A card with few units for a narrow type computes its products at the main peak's rate.
    const bool may_widen = own_peak == nullptr || fastest.place.may_be_widened;
    const double plain_rate = std::max(own_rate, may_widen ? main_peak.rate() : 0);
    if (!fastest.place.may_use_matrix_units || fastest.rate() <= clearly_above * plain_rate) {
        const bool is_under_own_peak = own_peak != nullptr && fastest.rate() <= clearly_above * own_rate;
        return is_under_own_peak && own_peak != &main_peak ? std::optional(roof_of(*own_peak)) : std::nullopt;
    }
    if (const auto limit = declared_limit(fastest)) {
        return Roof{type, " on tensor cores, " + limit->name, limit->value};
    }
    // Without the type's own peak, instructions for packed numbers could be what makes it fast.
    return Roof{type, own_peak != nullptr ? " on tensor cores, fastest seen" : ", fastest seen",
                fastest.rate()};
}

/// Types whose roofs could not be told apart share the higher one.
void add_roof(const Roof& roof, std::vector<Roof>& roofs) {
    const auto twin = std::ranges::find_if(roofs, [&](const Roof& other) {
        return other.kind == roof.kind &&
               std::max(other.rate, roof.rate) < clearly_above * std::min(other.rate, roof.rate);
    });
    if (twin == roofs.end()) {
        roofs.push_back(roof);
        return;
    }
    twin->types = joined(twin->types, roof.types);
    twin->rate = std::max(twin->rate, roof.rate);
}

std::vector<Roof> roofs_of(const Parts& parts) {
    const Placed* main_peak = parts.main_peak();
    if (main_peak == nullptr) {
        return {};
    }
    std::map<std::string, const Placed*> fastest;
    for (const Placed& point : parts.others) {
        const Placed*& best = fastest.try_emplace(point.place.type, &point).first->second;
        best = point.rate() > best->rate() ? &point : best;
    }
    std::vector<Roof> roofs{roof_of(*main_peak)};
    for (const auto& [type, point] : fastest) {
        if (const auto roof = roof_over(*point, parts, *main_peak)) {
            add_roof(*roof, roofs);
        }
    }
    // With nothing placed, there is room for every peak.
    for (const Placed& peak : parts.peaks) {
        if (parts.others.empty() && &peak != main_peak) {
            add_roof(roof_of(peak), roofs);
        }
    }
    return roofs;
}

std::string intensity_text(double operations_per_byte) {
    return format_quantity(operations_per_byte, Unit::count) + " operations per byte";
}

class RooflineBuilder {
public:
    explicit RooflineBuilder(const MetricInfo& metric)
        : chart_{.kind = ViewKind::roofline,
                 .x = {.label = "Operations per byte of memory traffic", .log = true},
                 .y = {.label = metric.label, .unit = metric.unit, .log = true}} {}

    /// The axis reaches past every point, and past every place where a roof meets the slope.
    void make_room_for(const Parts& parts) {
        for (const auto* points : {&parts.sweep, &parts.others}) {
            for (const Placed& point : *points) {
                left_ = std::min(left_, point.intensity());
                right_ = std::max(right_, point.intensity());
            }
        }
        if (const auto slope = parts.bytes_per_second()) {
            for (const Roof& roof : roofs_of(parts)) {
                left_ = std::min(left_, roof.rate / *slope / 2);
                right_ = std::max(right_, 2 * roof.rate / *slope);
            }
        }
    }

    void add(const Layer& layer, const Parts& parts) {
        const auto slope = parts.bytes_per_second();
        const std::vector<Roof> roofs = roofs_of(parts);
        for (const Roof& roof : roofs) {
            add_line(layer, roof.types + roof.kind + ": " + format_quantity(roof.rate, chart_.y.unit),
                     {slope ? roof.rate / *slope : left_, roof.rate}, {right_, roof.rate},
                     roof.is_measured_peak ? 0 : 1);
        }
        if (slope) {
            const double top = std::ranges::max(roofs, {}, &Roof::rate).rate;
            add_line(layer,
                     "memory" + parts.memory_point()->doubt() + ": " +
                         format_quantity(*slope, Unit::bytes_per_second),
                     {left_, left_ * *slope}, {top / *slope, top}, 0);
        }
        for (const Placed& point : parts.sweep) {
            add_point(point, point.place.type + " sweep", SeriesStyle::curve);
        }
        for (const Placed& point : parts.others) {
            add_point(point, joined(point.experiment->title, point.place.type), SeriesStyle::marks);
        }
    }

    Chart finish() {
        for (Series& series : chart_.series) {
            std::ranges::stable_sort(series.points, {}, &ChartPoint::x);
        }
        return std::move(chart_);
    }

private:
    using Corner = std::pair<double, double>;

    Series& add_series(const Layer& layer, const std::string& name, std::size_t variant, SeriesStyle style) {
        return chart_.series.emplace_back(Series{.label = joined(layer.label, name),
                                                 .device = layer.colour,
                                                 .variant = variant,
                                                 .baseline = layer.baseline,
                                                 .device_label = layer.label,
                                                 .variant_label = name,
                                                 .style = style});
    }

    void add_line(const Layer& layer, const std::string& name, Corner from, Corner to, std::size_t dash) {
        Series& line = add_series(layer, name, dash, SeriesStyle::roof);
        for (const auto& [x, y] : {from, to}) {
            line.points.push_back({x, y, y, y, false, line.label + "\nAt " + intensity_text(x)});
        }
    }

    void add_point(const Placed& each, const std::string& name, SeriesStyle style) {
        const Layer& layer = *each.shown.layer;
        ChartPoint point =
            chart_point(each.shown, *each.metric, each.intensity(),
                        fmt::format("{}, {}: {}\n{}", layer.label, each.experiment->title,
                                    parameters_text(each.shown.point()), intensity_text(each.intensity())));
        for (double* value : {&point.y, &point.low, &point.high}) {
            *value *= each.place.operations_per_work;
        }
        const auto found = std::ranges::find(chart_.series, joined(layer.label, name), &Series::label);
        (found != chart_.series.end() ? *found : add_series(layer, name, add_once(variants_, name), style))
            .points.push_back(std::move(point));
    }

    Chart chart_;
    std::vector<std::string> variants_;
    double left_ = 1;
    double right_ = 100;
};

} // namespace

Chart make_roofline(const std::vector<Layer>& layers, const Experiment& experiment, const View& view) {
    RooflineBuilder builder(*experiment.metric(view.subject.metrics.front()));
    std::vector<std::pair<const Layer*, Parts>> all;
    for (const Layer& layer : layers) {
        // Marks mean nothing without a roof or a curve to hold them against.
        if (Parts parts(layers, layer, experiment, view); !parts.peaks.empty() || !parts.sweep.empty()) {
            builder.make_room_for(parts);
            all.emplace_back(&layer, std::move(parts));
        }
    }
    for (const auto& [layer, parts] : all) {
        builder.add(*layer, parts);
    }
    return builder.finish();
}

std::string roofs_text(const Layer& layer, const Experiment& experiment, const View& view) {
    const std::vector layers{layer};
    const Parts parts(layers, layers.front(), experiment, view);
    const Placed* peak = parts.main_peak();
    if (peak == nullptr) {
        return "the peak that the curve rises to was not measured";
    }
    const std::string flat = fmt::format("the {} peak{} is {}", peak->place.type, peak->doubt(),
                                         format_quantity(peak->rate(), peak->metric->unit));
    const auto slope = parts.bytes_per_second();
    return !slope ? flat
                  : fmt::format("{}, and memory ({}{}) is the limit below {}", flat,
                                format_quantity(*slope, Unit::bytes_per_second),
                                parts.memory_point()->is_disturbed() ? ", disturbed" : "",
                                intensity_text(peak->rate() / *slope));
}

} // namespace gpuwb
