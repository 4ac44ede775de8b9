#include "core/diagnosis/figures.hpp"
#include "core/diagnosis/rules.hpp"
#include "core/diagnosis/stretches.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

constexpr const char* id = "idle-wake";
constexpr double least_factor = 2;
constexpr double warning_delay_s = 1e-3;

/// A point of the `power` test's idle phase.
struct Launch {
    Stretch stretch;
    std::uint64_t gap_ms = 0;
    bool asleep = false;
    Summary round_trip;
    double enqueue_s = 0;
};

std::map<std::string, std::vector<Launch>> launches_by_device(const Session& session,
                                                              const std::vector<std::size_t>& disturbed) {
    std::map<std::string, std::vector<Launch>> launches;
    for (const Stretch& stretch : stretches_of(session)) {
        if (!stretch.is("power", "phase", "idle") || std::ranges::binary_search(disturbed, stretch.index)) {
            continue;
        }
        const Params& params = stretch.result->point.params;
        const auto* gap =
            params.contains("gap_ms") ? std::get_if<std::uint64_t>(&params.at("gap_ms")) : nullptr;
        const Metric* enqueue = stretch.result->metric("enqueue");
        if (const Metric* metric = stretch.result->metric("round_trip");
            gap != nullptr && metric != nullptr) {
            launches[stretch.result->point.device].push_back(
                {stretch, *gap, stretch.is("power", "host", "asleep"), metric->summary,
                 enqueue != nullptr ? enqueue->summary.median : 0});
        }
    }
    return launches;
}

/// Splits the delay into the host's waking, the launch call with the host awake, and the wait for the device.
void attribute(Finding& finding, const Launch& worst, const Launch& spun, const Launch& warm) {
    // The host's part counts only if the two intervals are apart.
    const bool sleep_costs = spun.round_trip.high < worst.round_trip.low;
    const Launch& awake = sleep_costs ? spun : worst;
    const double host_s = worst.round_trip.median - awake.round_trip.median;
    const double rest_s = std::max(0.0, awake.round_trip.median - warm.round_trip.median);
    const double call_s = std::clamp(awake.enqueue_s - warm.enqueue_s, 0.0, rest_s);
    finding.evidence += sleep_costs
                            ? fmt::format(" With the host spinning it was {}, so {} is the host waking.",
                                          time_text(spun.round_trip.median), time_text(host_s))
                            : " Spinning instead of sleeping did not clearly help.";
    if (awake.enqueue_s > 0 && warm.enqueue_s > 0 && rest_s > 0) {
        const auto part = [](double seconds) { return seconds > 0 ? time_text(seconds) : "none"; };
        finding.evidence += fmt::format(
            " Of the {}, {} is inside the launch call, on the host, and {} is the wait for the device.",
            sleep_costs ? "rest" : "delay", part(call_s), part(rest_s - call_s));
    }
    if (host_s > rest_s) {
        finding.action =
            "Where the first launch after a pause matters, spin instead of sleeping, or keep the CPU out "
            "of its deep idle states.";
    }
}

Finding explain(const std::string& device, const std::vector<Launch>& launches, const Launch& worst,
                const Launch& warm) {
    const double slow_s = worst.round_trip.median;
    const double warm_s = warm.round_trip.median;
    Finding finding{
        .id = id,
        .severity = slow_s - warm_s >= warning_delay_s ? Severity::warning : Severity::note,
        .headline = fmt::format("After {} ms of idling, a launch on {} takes {} as long", worst.gap_ms,
                                device, format_quantity(slow_s / warm_s, Unit::ratio)),
        .evidence = fmt::format("With the host {}, the round trip was {}, against {} with no gap.",
                                worst.asleep ? "asleep" : "spinning", time_text(slow_s), time_text(warm_s)),
        .action =
            "Where the first launch after a pause matters, keep the path warm with a small launch every "
            "millisecond or less."};
    const auto spun = std::ranges::find_if(
        launches, [&](const Launch& other) { return other.gap_ms == worst.gap_ms && !other.asleep; });
    const bool both_tried = std::ranges::any_of(
        launches, [&](const Launch& other) { return other.gap_ms == worst.gap_ms && other.asleep; });
    if (spun != launches.end() && both_tried) {
        attribute(finding, worst, *spun, warm);
    }
    return finding;
}

/// False if the launches hold no comparison.
bool check_device(const std::string& device, const std::vector<Launch>& launches, Diagnosis& diagnosis) {
    const Launch* warm = nullptr; // the slower of the points with no gap
    for (const Launch& launch : launches) {
        if (launch.gap_ms == 0 && (warm == nullptr || launch.round_trip.median > warm->round_trip.median)) {
            warm = &launch;
        }
    }
    const std::uint64_t longest_ms = std::ranges::max(launches, {}, &Launch::gap_ms).gap_ms;
    if (warm == nullptr || longest_ms == 0) {
        return false;
    }
    Affected affected;
    const Launch* worst = nullptr;
    for (const Launch& launch : launches) {
        if (launch.round_trip.low >= least_factor * warm->round_trip.high) {
            affected.add(launch.stretch);
            worst = worst == nullptr || launch.round_trip.median > worst->round_trip.median ? &launch : worst;
        }
    }
    if (worst == nullptr) {
        diagnosis.passed.push_back(
            {id, fmt::format("Gaps of up to {} ms did not clearly double a launch's time on {}", longest_ms,
                             device)});
        return true;
    }
    Finding& finding = diagnosis.findings.emplace_back(explain(device, launches, *worst, *warm));
    finding.results = affected.results();
    return true;
}

} // namespace

void check_idle_wake(const Session& session, Diagnosis& diagnosis) {
    bool checked = false;
    for (const auto& [device, launches] : launches_by_device(session, diagnosis.disturbed())) {
        checked = check_device(session.label_of(device), launches, diagnosis) || checked;
    }
    if (!checked && session.count(Status::ok) > 0) {
        diagnosis.not_checked.push_back(
            {id, "it needs the power test's undisturbed launches with and without an idle gap"});
    } else if (session.watch && !session.watch->command.empty()) {
        diagnosis.not_checked.push_back({id, only_in_a_run});
    }
}

} // namespace gpuwb
