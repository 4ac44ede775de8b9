#include "core/experiments/gemm/breakdown.hpp"

#include "core/experiments/plan.hpp"
#include "core/model/text.hpp"

#include <fmt/core.h>

#include <ranges>

namespace gpuwb::gemm {
namespace {

template <class Part>
double sum_over(const std::vector<BreakdownRow>& rows, Part part) {
    double sum = 0;
    for (const BreakdownRow& row : rows) {
        sum += std::invoke(part, row);
    }
    return sum;
}

/// Empty if no request of the session has a list that this release can read.
Settings latest_list(const Session& session) {
    std::vector<const Request*> requests{&session.request};
    for (const Rerun& rerun : session.reruns) {
        if (rerun.added) {
            requests.push_back(&*rerun.added);
        }
    }
    for (const Request* request : requests | std::views::reverse) {
        try {
            if (Settings settings = settings_for(*request, test_id); is_list(settings)) {
                return settings;
            }
        } catch (const InputError&) {
            return {};
        }
    }
    return {};
}

void fill_in(BreakdownRow& row, const Session& session, const DeviceInfo& device, const Result& result) {
    // Samples that are taken in turn on a GPU agree to about 1%. A CPU's speed moves between two of them.
    const double least_gap = device.kind == DeviceKind::cpu ? 1.15 : 1.03;
    const Metric* rate = result.metric(metric::throughput);
    if (rate == nullptr || !result.measurement) {
        return;
    }
    row.call_s = flop_of(row.product.params) / rate->summary.median;
    row.bound = bound(session, result);
    row.trials = result.measurement->trials;
    for (const Trial& trial : row.trials) {
        const bool is_clear =
            trial.kind == TrialKind::from_memory ? trial.high * least_gap <= 1 : trial.low >= least_gap;
        if (is_clear && trial.speed > 0) {
            Trial& fastest = row.differences.try_emplace(trial.kind, trial).first->second;
            fastest = trial.speed > fastest.speed ? trial : fastest;
        }
    }
}

/// None if the device has no point of the list, measured or pending.
std::vector<Breakdown> breakdowns_on(const Session& session, const DeviceInfo& device,
                                     const Settings& settings) {
    std::map<Params, std::optional<std::size_t>> points;
    for (const Point& point : session.pending) {
        if (point.test == test_id && point.device == device.id) {
            points[point.params];
        }
    }
    for (std::size_t i = 0; i < session.results.size(); ++i) {
        if (const Point& point = session.results[i].point;
            point.test == test_id && point.device == device.id) {
            points[point.params] = i;
        }
    }
    std::vector<Breakdown> all;
    for (PlannedList& list : planned_lists({session.request.preset, &device, settings})) {
        Breakdown breakdown{device.id, list.variant};
        bool is_planned = false;
        for (ListedProduct& product : list.products) {
            BreakdownRow& row = breakdown.rows.emplace_back(std::move(product));
            const auto found = points.find(row.product.params);
            is_planned = is_planned || found != points.end();
            row.result = found != points.end() ? found->second : std::nullopt;
            if (row.result) {
                fill_in(row, session, device, session.results[*row.result]);
            }
        }
        if (is_planned) {
            std::ranges::stable_sort(breakdown.rows, std::greater{}, &BreakdownRow::total_s);
            all.push_back(std::move(breakdown));
        }
    }
    return all;
}

/// What holds such a call back is its kernel, and not the card. On an H200, padding made a call that reached
/// 27% of its limit 2.7 times as fast, and one that reached 51% only 1.2 times.
bool is_far_from(const Bound& bound) {
    return bound.share.value_or(1) < 0.4;
}

std::string limits_text(const Breakdown& breakdown) {
    constexpr auto limits =
        std::to_array<std::string_view>({"the cost of a launch", "the cache", "memory", "arithmetic"});
    std::map<std::string_view, double> shares;
    for (const BreakdownRow& row : breakdown.rows) {
        if (const auto& bound = row.bound) {
            shares[is_far_from(*bound) ? "kernels that suit their shapes badly"
                                       : limits.at(static_cast<std::size_t>(bound->by))] +=
                row.total_s() / breakdown.total_s();
        }
    }
    std::vector<std::pair<std::string_view, double>> ranked(shares.begin(), shares.end());
    std::ranges::stable_sort(ranked, std::greater{}, [](const auto& entry) { return entry.second; });
    std::vector<std::string> clauses;
    for (const auto& [limit, share] : ranked) {
        if (share >= 0.005) {
            clauses.push_back(fmt::format("{} {} {}", format_percent(share),
                                          clauses.empty() ? "of the time is bound by" : "by", limit));
        }
    }
    return clauses.empty() ? "" : " " + listed(clauses) + ".";
}

std::string where_time_goes(const Session& session, const Breakdown& breakdown) {
    const std::string where = label_of(session, breakdown);
    const std::size_t missing = breakdown.unmeasured();
    if (missing == breakdown.rows.size()) {
        return fmt::format("On {}, no product of the list has a figure.", where);
    }
    const BreakdownRow& longest = breakdown.rows.front();
    return fmt::format("On {}, the list takes {}{}.{}{}", where, time_text(breakdown.total_s()),
                       missing == 0 ? ""
                                    : fmt::format(", without {} that {} no figure",
                                                  counted(missing, "product"), missing == 1 ? "has" : "have"),
                       breakdown.rows.size() == 1
                           ? ""
                           : fmt::format(" The largest part, {}, is {}.",
                                         format_percent(longest.total_s() / breakdown.total_s()),
                                         longest.label()),
                       limits_text(breakdown));
}

/// The smallest operands get no trial from memory.
bool is_cached_and_untried(const BreakdownRow& row) {
    return row.bound && (row.bound->by == Bottleneck::cache || row.bound->by == Bottleneck::launch) &&
           std::ranges::count(row.trials, TrialKind::from_memory, &Trial::kind) == 0;
}

std::string what_would_change(const Breakdown& breakdown) {
    constexpr auto subjects = std::to_array<std::string_view>({"padding", "other layouts", "the search"});
    const auto amount = [&](double seconds) {
        return fmt::format("{} ({:.1f}%)", time_text(seconds), 100 * seconds / breakdown.total_s());
    };
    std::vector<std::string> clauses;
    for (const TrialKind kind : changes) {
        if (const double saved_s = breakdown.saved_s(kind); breakdown.has_tried(kind)) {
            clauses.push_back(fmt::format("{}{} {}", subjects.at(static_cast<std::size_t>(kind)),
                                          clauses.empty() ? " would save" : "",
                                          saved_s > 0 ? amount(saved_s) : "nothing that is clear"));
        }
    }
    if (clauses.empty()) {
        return "";
    }
    std::string text = " As measured, " + listed(clauses) + ".";
    if (std::ranges::count_if(changes, [&](TrialKind kind) { return breakdown.saved_s(kind) > 0; }) > 1) {
        text +=
            fmt::format(" The best one for each product would save {}.", amount(breakdown.best_saved_s()));
    }
    if (const double more_s = -breakdown.saved_s(TrialKind::from_memory); more_s > 0) {
        text +=
            fmt::format(" Repeated calls find small operands in the cache; from memory, as a model's weights "
                        "come, the list takes {}{}.",
                        std::ranges::any_of(breakdown.rows, is_cached_and_untried) ? "at least " : "",
                        time_text(breakdown.total_s() + more_s));
    }
    if (const auto untried = std::ranges::count_if(
            breakdown.rows, [](const BreakdownRow& row) { return row.call_s > 0 && row.trials.empty(); })) {
        text += fmt::format(" Too slow or too large for these trials: {}.", counted(untried, "product"));
    }
    return text;
}

} // namespace

double BreakdownRow::saved_s(TrialKind kind) const {
    return differences.contains(kind) ? total_s() * (1 - 1 / differences.at(kind).speed) : 0;
}

const Trial* BreakdownRow::best_change() const {
    const TrialKind best = std::ranges::max(changes, {}, [this](TrialKind kind) { return saved_s(kind); });
    return differences.contains(best) ? &differences.at(best) : nullptr;
}

double BreakdownRow::best_saved_s() const {
    const Trial* best = best_change();
    return best != nullptr ? saved_s(best->kind) : 0;
}

std::string BreakdownRow::label() const {
    const std::string shape = shape_text(product.params);
    return product.name.empty() ? shape : fmt::format("{} ({})", product.name, shape);
}

double Breakdown::total_s() const {
    return sum_over(rows, &BreakdownRow::total_s);
}

double Breakdown::saved_s(TrialKind kind) const {
    return sum_over(rows, [kind](const BreakdownRow& row) { return row.saved_s(kind); });
}

double Breakdown::best_saved_s() const {
    return sum_over(rows, &BreakdownRow::best_saved_s);
}

bool Breakdown::has_tried(TrialKind kind) const {
    return std::ranges::any_of(rows, [kind](const BreakdownRow& row) {
        return std::ranges::count(row.trials, kind, &Trial::kind) > 0;
    });
}

std::size_t Breakdown::unmeasured() const {
    return std::ranges::count(rows, 0.0, &BreakdownRow::call_s);
}

std::string bound_text(const Bound& bound) {
    return fmt::format("{}{}", is_far_from(bound) ? "its kernel, then " : "", name_of(bound.by));
}

std::vector<Breakdown> breakdowns(const Session& session) {
    const Settings settings = latest_list(session);
    std::vector<Breakdown> all;
    for (const DeviceInfo& device : session.devices) {
        if (is_list(settings)) {
            std::ranges::move(breakdowns_on(session, device, settings), std::back_inserter(all));
        }
    }
    return all;
}

std::string label_of(const Session& session, const Breakdown& breakdown) {
    return session.label_of(breakdown.device) + (breakdown.variant.empty() ? "" : ", " + breakdown.variant);
}

std::string summary_of(const Session& session, const Breakdown& breakdown) {
    return where_time_goes(session, breakdown) + what_would_change(breakdown);
}

} // namespace gpuwb::gemm
