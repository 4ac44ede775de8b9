#include "core/views/story_difference.hpp"

#include "core/model/card_facts.hpp"
#include "core/views/comparison_text.hpp"
#include "core/views/selection.hpp"

#include <fmt/core.h>

#include <cmath>

namespace gpuwb {
namespace {

constexpr std::size_t most_bars = 10;

const Result& result_of(const Side& side, const std::optional<Entry>& entry) {
    return side.session->results[entry.value_or(Entry{}).result];
}

class Difference {
public:
    Difference(const Comparison& comparison, const std::vector<const Pairing*>& pairings,
               const Experiment& experiment, const Headline& headline)
        : comparison_(&comparison), pairings_(pairings), experiment_(&experiment), headline_(&headline),
          pairing_(std::ranges::max(pairings, {},
                                    [&](const Pairing* pairing) {
                                        const Contrast* contrast = headline_in(*pairing, headline.title);
                                        return contrast != nullptr && differs(*contrast)
                                                   ? std::abs(std::log(ratio_of(*contrast)))
                                                   : -1;
                                    })),
          contrast_(headline_in(*pairing_, headline.title)), baseline_(&comparison.sides[pairing_->baseline]),
          other_(&comparison.sides[pairing_->other]) {
        if (!contrast_->other_points) {
            series_ = best_at_each_size();
        }
    }

    [[nodiscard]] StoryPart part() const {
        return {.id = "difference " + headline_->title,
                .question =
                    fmt::format("{}: why is {} {}?", headline_->title, other_->label, gap_text(*contrast_)),
                .answer = figures() + other_points() + reason() + link_limit(),
                .chart = chart()};
    }

private:
    [[nodiscard]] std::string place_of(const Contrast& point) const {
        return x_text(result_of(*baseline_, point.baseline).point, *experiment_, headline_->subject);
    }

    /// Of the points that could stand for the headline, since one variant need not be the best at every size.
    [[nodiscard]] std::vector<const Contrast*> best_at_each_size() const {
        Subject subject = headline_->subject;
        subject.pick = Pick::all;
        const std::vector<std::size_t> eligible = select(*baseline_->session, *experiment_, subject);
        const auto merit = [&](const Contrast* point) {
            const Result& result = result_of(*baseline_, point->baseline);
            return direction_of(result, *result.metric(point->metric)) * (headline_->worst ? -1 : 1) *
                   std::log(point->baseline.value_or(Entry{}).value.value_or(1) *
                            point->other.value_or(Entry{}).value.value_or(1));
        };
        std::vector<const Contrast*> points;
        for (const Contrast& point : pairing_->points) {
            if (point.metric != contrast_->metric || !point.judgement.speed ||
                std::ranges::count(eligible, point.baseline.value_or(Entry{}).result) == 0 ||
                place_of(point).empty() ||
                (place_of(point) == place_of(*contrast_) && point.series != contrast_->series)) {
                continue;
            }
            const auto rival = std::ranges::find(points, place_of(point),
                                                 [&](const Contrast* each) { return place_of(*each); });
            if (rival == points.end()) {
                points.push_back(&point);
            } else if (merit(&point) > merit(*rival)) {
                *rival = &point;
            }
        }
        std::ranges::stable_sort(points, {}, [&](const Contrast* point) {
            return x_of(result_of(*baseline_, point->baseline).point, subject);
        });
        return points;
    }

    /// The point of the series at which the side that leads does so the least.
    [[nodiscard]] const Contrast* weakest(const std::vector<const Contrast*>& points) const {
        return std::ranges::min(points, {}, [&](const Contrast* point) {
            return std::log(ratio_of(*point)) * (ratio_of(*contrast_) > 1 ? 1 : -1);
        });
    }

    /// A cache's figures would press those of the memory flat, and say nothing of it.
    [[nodiscard]] std::vector<const Contrast*> beyond_the_caches() const {
        std::vector<const Contrast*> points = series_;
        if (contrast_->baseline.value_or(Entry{})
                .limit.value_or(Limit{.resource = Resource::clock})
                .resource == Resource::memory) {
            std::erase_if(points, [&](const Contrast* point) {
                return !limit_of(*baseline_->session, result_of(*baseline_, point->baseline),
                                 headline_->subject) ||
                       !limit_of(*other_->session, result_of(*other_, point->other), headline_->subject);
            });
        }
        return points;
    }

    /// With no full stop.
    [[nodiscard]] std::string figures() const {
        const auto text = [&](const std::optional<Entry>& entry) {
            return format_quantity(entry.value_or(Entry{}).value.value_or(0), contrast_->unit);
        };
        const char* lead = contrast_->other_points ? ", though at different points: " : " at ";
        return fmt::format("It gives {} against {}{}", text(contrast_->other), text(contrast_->baseline),
                           contrast_->conditions.empty() ? "" : lead + contrast_->conditions);
    }

    [[nodiscard]] std::string reason() const {
        const Entry before = contrast_->baseline.value_or(Entry{});
        const Entry after = contrast_->other.value_or(Entry{});
        if (before.limit && after.limit && !contrast_->other_code && !contrast_->judgement.other_method) {
            const double first = after.value.value_or(0) / after.limit->value;
            const double second = before.value.value_or(0) / before.limit->value;
            const double limits = after.limit->value / before.limit->value;
            if (std::max(first, second) < 0.75 && std::abs(std::log(first / second)) > std::log(1.15) &&
                std::abs(std::log(limits)) > std::log(least_effect)) {
                return fmt::format(" Their limits differ by {}, but they reach only {} and {} of them, so "
                                   "the kernel's own work counts too.",
                                   format_quantity(std::max(limits, 1 / limits), Unit::ratio),
                                   format_percent(first), format_percent(second));
            }
        }
        return explanation(*baseline_, *other_, *contrast_);
    }

    /// Ends the first sentence, so that the best case is not all that is quoted.
    [[nodiscard]] std::string other_points() const {
        if (series_.size() < 2) {
            return ".";
        }
        const Contrast& least = *weakest(series_);
        if (std::abs(std::log(ratio_of(least) / ratio_of(*contrast_))) < std::log(least_effect)) {
            return ", and the gap is no smaller at any other size.";
        }
        const bool in_cache = std::ranges::count(beyond_the_caches(), &least) == 0;
        return fmt::format("; at {}{} {}.", place_of(least), in_cache ? ", which fits a cache," : "",
                           differs(least)                           ? "it is " + gap_text(least)
                           : least.judgement.change == Change::same ? "they are level"
                                                                    : "they cannot be told apart");
    }

    /// For work that the memory's bus bounds: what the link could feed it with.
    [[nodiscard]] std::string link_limit() const {
        const auto upload = std::ranges::find_if(pairing_->headlines, [&](const Contrast& each) {
            return each.unit == Unit::bytes_per_second &&
                   facts_of(result_of(*other_, each.other)).crosses_link;
        });
        const Entry own = contrast_->other.value_or(Entry{});
        const auto bus = other_->info() != nullptr
                             ? memory_bus_bytes_per_second(*other_->session, *other_->info())
                             : std::nullopt;
        if (upload == pairing_->headlines.end() || !bus || !own.limit ||
            own.limit->resource != Resource::memory) {
            return {};
        }
        const double fed = upload->other.value_or(Entry{}).value.value_or(0) * own.limit->value / *bus;
        if (2 * fed > own.value.value_or(0)) {
            return {};
        }
        return fmt::format(" If the data comes from the host, the link is the limit: about {} on {}{}.",
                           format_quantity(fed, contrast_->unit), other_->label,
                           upload->judgement.change == Change::same ? ", and much the same on the other"
                                                                    : "");
    }

    /// The headline's own, the weakest, and as many others as there is room for.
    [[nodiscard]] std::vector<const Contrast*> plotted() const {
        std::vector<const Contrast*> points = beyond_the_caches();
        const Contrast* least = points.empty() ? nullptr : weakest(points);
        const std::size_t most = std::max<std::size_t>(2, most_bars / (pairings_.size() + 1));
        const auto may_go = [&](const Contrast* point) {
            return point != least &&
                   point->baseline.value_or(Entry{}).result != contrast_->baseline.value_or(Entry{}).result;
        };
        for (std::size_t i = 1; points.size() > most; ++i) { // every other one, round after round
            if (i %= points.size(); may_go(points[i])) {
                points.erase(points.begin() + static_cast<std::ptrdiff_t>(i));
            }
        }
        return points.empty() ? std::vector{contrast_} : points;
    }

    void add_bar(Chart& chart, const Side& side, const Contrast& contrast, bool is_baseline,
                 double place) const {
        const std::optional<Entry>& entry = is_baseline ? contrast.baseline : contrast.other;
        const Result& result = result_of(side, entry);
        const Summary& summary = result.metric(contrast.metric)->summary;
        const std::string at = x_text(result.point, *experiment_, headline_->subject);
        const std::string name = at.empty() ? side.label : at + ", " + side.label;
        const std::string figure = format_quantity(summary.median, contrast.unit);
        auto series = std::ranges::find(chart.series, side.label, &Series::label);
        if (series == chart.series.end()) {
            series = chart.series.insert(series, {side.label, side.colour});
        }
        chart.x.ticks[place] = name;
        series->points.push_back(
            {.x = place,
             .y = summary.median,
             .low = summary.p10,
             .high = summary.p90,
             .flagged = contrast.judgement.disturbed,
             .read_out = name + "\n" + figure,
             .label = is_baseline ? figure : figure + ", " + change_text(contrast.judgement)});
    }

    [[nodiscard]] Chart chart() const {
        Chart chart{.kind = ViewKind::bars,
                    .y = {.label = experiment_->metric(contrast_->metric)->label, .unit = contrast_->unit}};
        if (std::ranges::any_of(series_,
                                [&](const Contrast* point) { return point->series != contrast_->series; })) {
            chart.y.label +=
                headline_->worst ? " of the worst variant at each size" : " of the best variant at each size";
        }
        double place = 0;
        for (const Contrast* point : plotted()) {
            add_bar(chart, *baseline_, *point, true, place++);
            for (const Pairing* pairing : pairings_) {
                const auto& list = point == contrast_ ? pairing->headlines : pairing->points;
                const auto like = std::ranges::find_if(list, [&](const Contrast& each) {
                    return each.test == point->test && each.title == point->title &&
                           each.metric == point->metric && each.judgement.speed;
                });
                if (like != list.end()) {
                    add_bar(chart, comparison_->sides[pairing->other], *like, false, place++);
                }
            }
        }
        for (const auto& [side, entry] :
             {std::pair(baseline_, contrast_->baseline), std::pair(other_, contrast_->other)}) {
            if (const auto limit = entry.value_or(Entry{}).limit) {
                chart.limits.push_back(
                    {{limit->value, limit->name + " on " + side->label, limit->resource}, side->colour});
            }
        }
        return chart;
    }

    const Comparison* comparison_;
    std::vector<const Pairing*> pairings_;
    const Experiment* experiment_;
    const Headline* headline_;
    const Pairing* pairing_; ///< The one in which it differs the most.
    const Contrast* contrast_;
    const Side* baseline_;
    const Side* other_;
    std::vector<const Contrast*> series_; ///< The headline at each size.
};

} // namespace

const Contrast* headline_in(const Pairing& pairing, const std::string& title) {
    const auto found = std::ranges::find(pairing.headlines, title, &Contrast::title);
    return found != pairing.headlines.end() && found->judgement.speed ? &*found : nullptr;
}

StoryPart difference_part(const Comparison& comparison, const std::vector<const Pairing*>& pairings,
                          const Experiment& experiment, const Headline& headline) {
    return Difference(comparison, pairings, experiment, headline).part();
}

} // namespace gpuwb
