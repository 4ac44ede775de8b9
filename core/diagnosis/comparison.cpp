#include "core/diagnosis/comparison.hpp"

#include "core/model/counted_bytes.hpp"
#include "core/model/lists.hpp"
#include "core/model/text.hpp"

#include <fmt/core.h>

#include <cmath>

namespace gpuwb {
namespace {

constexpr std::size_t least_samples = 3;
/// Beyond this, figures that cannot be told apart are inconclusive and not the same.
constexpr double widest_same = 1.10;
/// PoCL's threads are woken in about 30 or about 80 µs, by where they went to sleep.
constexpr double cpu_wake_up_s = 60e-6;
/// OpenCL has no graphs, so each operation's time holds a launch. On an H100 that takes 1.9 to 2.3 µs, by the
/// process.
constexpr double opencl_launch_spread_s = 0.5e-6;

/// A CPU that is this many times behind a GPU would be behind it on a quiet machine too.
constexpr double beyond_any_load = 30;
/// Another program on a core's twin thread, or in its caches, can halve a speed while taking few cores.
constexpr double least_loss_to_load = 2;
constexpr const char* burst = "a burst of other work";

/// 1 if more is faster, -1 if less is, and 0 for what is no speed.
int direction_of(const Metric& metric) {
    switch (metric.unit) {
    case Unit::bytes_per_second:
    case Unit::flop_per_second:
    case Unit::rows_per_second:
    case Unit::flop_per_joule:
        return 1;
    case Unit::seconds:
        return -1;
    default:
        return metric.id == "slowdown" ? -1 : 0;
    }
}

std::optional<std::uint64_t> passes_of(const Observation& seen) {
    return seen.result->measurement ? seen.result->measurement->passes : std::nullopt;
}

/// The bytes, FLOP or rows of one operation; 0 if the point does not tell.
double work_of(const Observation& seen) {
    const auto number = [&](std::string_view name) {
        return static_cast<double>(amount_if_any(seen.result->point.params, name).value_or(0));
    };
    switch (seen.metric->unit) {
    case Unit::bytes_per_second:
        return number("size") * static_cast<double>(passes_of(seen).value_or(1)) *
               static_cast<double>(counted_bytes(choice_if_any(seen.result->point.params, "direction"), 1));
    case Unit::flop_per_second:
        return 2 * number("m") * number("n") * number("k");
    case Unit::rows_per_second:
        return number("rows");
    default:
        return 0;
    }
}

/// How long one operation took; infinite if that is unknown or many go into one timing.
double operation_s(const Observation& seen) {
    if (seen.metric->unit == Unit::seconds && seen.metric->id != "load_latency") {
        return seen.metric->summary.median;
    }
    return work_of(seen) > 0 ? work_of(seen) / seen.metric->summary.median : HUGE_VAL;
}

/// A short read in one pass shows the cost of its launch, and the same read in several shows the memory.
bool only_one_times_launches(const Observation& first, const Observation& second) {
    constexpr double long_s = 500e-6;
    return first.result->point.params == second.result->point.params &&
           passes_of(first).has_value() != passes_of(second).has_value() &&
           operation_s(passes_of(first) ? second : first) < long_s;
}

/// What is not known to be timed on the device counts as timed on the host, which varies more.
bool timed_on_device(const Point& point) {
    if (point.test == "bandwidth") {
        return !point.params.contains("memory");
    }
    return point.test == "gemm" || point.test == "aggregation";
}

/// The factor by which this figure may differ between two quiet runs of one machine. Each is above the most
/// that was seen in repeated runs.
double run_to_run(const Observation& seen) {
    const Point& point = seen.result->point;
    const std::string mode = choice_if_any(point.params, "mode");
    // Few samples, each of which depends on what the system had cached or put to sleep.
    const bool from_rest = mode == "cold" || mode == "first-use" || mode == "blocking" ||
                           choice_if_any(point.params, "phase") == "idle" || point.test == "interference";
    if (seen.device == nullptr || seen.device->kind == DeviceKind::cpu ||
        choice_if_any(point.params, "strategy") == "host") {
        // A virtual machine's core may be a hardware thread, whose twin's work no sensor inside can see.
        const bool arithmetic =
            seen.metric->unit == Unit::flop_per_second || seen.metric->unit == Unit::rows_per_second ||
            seen.metric->unit == Unit::flop_per_joule || mode == "crossover" || mode == "chase";
        return from_rest || arithmetic ? 2.5 : 1.5;
    }
    // The driver stages these with a copy on one core, whose speed depends on where thread and pages landed.
    if (choice_if_any(point.params, "memory") == "pageable" || mode == "crossover") {
        return 3;
    }
    if (from_rest) {
        return point.test == "interference" ? 1.5 : 2.5;
    }
    // Large products reach the power cap sooner or later, and a chase at a cache's edge hits it or not.
    if (mode == "chase" || point.test == "power" || (point.test == "gemm" && work_of(seen) >= 2e10)) {
        return 1.10;
    }
    if (!timed_on_device(point)) {
        // These are mostly the host's calls, whose cost moves with work that no sensor can see.
        return mode == "batched" || (point.test == "bandwidth" && operation_s(seen) < 20e-6) ? 1.60 : 1.30;
    }
    const double launch = seen.device->api == "OpenCL" ? opencl_launch_spread_s / operation_s(seen) : 0;
    return std::max(operation_s(seen) < 20e-6 ? 1.08 : 1.03, 1.03 + launch);
}

double allowance_of(const Observation& seen) {
    const bool on_cpu = seen.device == nullptr || seen.device->kind == DeviceKind::cpu;
    return std::min(3.0, run_to_run(seen) + (on_cpu ? cpu_wake_up_s / operation_s(seen) : 0));
}

/// NVIDIA's OpenCL takes up to 1 µs longer for a copy in a queue of more than eight, which older sessions
/// used.
double queue_leeway(const Observation& first, const Observation& second) {
    const auto is_long_queue = [](const Observation& seen) {
        const Result& result = *seen.result;
        return seen.device != nullptr && seen.device->api == "OpenCL" &&
               seen.device->kind == DeviceKind::gpu &&
               choice_if_any(result.point.params, "direction") == "copy" &&
               !result.point.params.contains("engine") && result.measurement &&
               result.measurement->repeats > 8;
    };
    return is_long_queue(first) == is_long_queue(second)
               ? 1
               : 1 + 1e-6 / operation_s(is_long_queue(first) ? first : second);
}

/// The median's interval takes the samples for independent, which neighbours are not. So it is widened to
/// hold the median of each quarter of the run.
std::pair<double, double> sampled_range(const Metric& metric) {
    constexpr std::size_t parts = 4;
    std::pair range(metric.summary.low, metric.summary.high);
    const std::size_t count = metric.samples.size();
    for (std::size_t part = 0; part < parts && count >= parts * least_samples; ++part) {
        const auto at = [&](std::size_t step) {
            return metric.samples.begin() + static_cast<std::ptrdiff_t>(count * step / parts);
        };
        std::vector<double> samples(at(part), at(part + 1));
        const auto middle = samples.begin() + static_cast<std::ptrdiff_t>(samples.size() / 2);
        std::ranges::nth_element(samples, middle);
        range = {std::min(range.first, *middle), std::max(range.second, *middle)};
    }
    return range;
}

Speed sampled_speed(const Metric& baseline, const Metric& other) {
    const bool more_is_faster = direction_of(baseline) > 0;
    const Metric& above = more_is_faster ? other : baseline;
    const Metric& below = more_is_faster ? baseline : other;
    const auto [above_low, above_high] = sampled_range(above);
    const auto [below_low, below_high] = sampled_range(below);
    return {above.summary.median / below.summary.median, above_low / below_high, above_high / below_low};
}

Change change_of(const Speed& sampled, double allowance) {
    if (sampled.low > allowance && sampled.ratio >= least_effect) {
        return Change::faster;
    }
    if (sampled.high < 1 / allowance && sampled.ratio <= 1 / least_effect) {
        return Change::slower;
    }
    const double near = std::clamp(allowance, least_effect, widest_same);
    const double far = std::max(near * near, allowance);
    const bool same =
        sampled.ratio < near && sampled.ratio > 1 / near && sampled.high < far && sampled.low > 1 / far;
    return same ? Change::same : Change::inconclusive;
}

double taken_share(const HostSample& sample) {
    return (sample.other_cores + sample.stolen_cores.value_or(0)) /
           static_cast<double>(std::max<std::uint64_t>(sample.cores, 1));
}

/// Whether the loser, though disturbed, would be behind on a quiet machine too. `gap` is the least by which
/// it is behind. On one model that is never claimed, since there the disturbance is the likeliest cause.
bool behind_regardless(const Observation& loser, const Observation& winner, double gap) {
    if (loser.device == nullptr || winner.device == nullptr || loser.device->name == winner.device->name) {
        return false;
    }
    if (loser.device->kind == DeviceKind::cpu && winner.device->kind == DeviceKind::gpu &&
        gap > beyond_any_load) {
        return true;
    }
    const bool by_load_alone = std::ranges::all_of(
        loser.disturbances, [](const std::string& cause) { return cause == "host-load" || cause == burst; });
    if (!by_load_alone || !loser.cores_taken) {
        return false;
    }
    // It is credited with its fastest tenth, which waited least for a core, and with the cores that it lost.
    const Summary& summary = loser.metric->summary;
    const double at_best =
        direction_of(*loser.metric) > 0 ? summary.p90 / summary.median : summary.median / summary.p10;
    return gap / at_best * std::min(1 - *loser.cores_taken, 1 / least_loss_to_load) > 1;
}

/// A disturbance only slows, so a side that wins in spite of one has won.
bool stands_despite_disturbance(Change change, const Speed& speed, const Observation& baseline,
                                const Observation& other) {
    if (change == Change::faster) {
        return baseline.disturbances.empty() || behind_regardless(baseline, other, speed.low);
    }
    return change == Change::slower &&
           (other.disturbances.empty() || behind_regardless(other, baseline, 1 / speed.high));
}

std::string disturbance_text(const Observation& baseline, const Observation& other) {
    std::vector<std::string> parts;
    if (!other.disturbances.empty()) {
        parts.push_back("disturbed by " + join(other.disturbances));
    }
    if (!baseline.disturbances.empty()) {
        parts.push_back("the baseline was disturbed by " + join(baseline.disturbances));
    }
    return join(parts, "; ");
}

} // namespace

Observation observe(const Session& session, const Diagnosis& diagnosis, std::size_t result,
                    const Metric& metric) {
    const Result& measured = session.results.at(result);
    Observation seen{&measured, &metric, find_device(session.devices, measured.point.device)};
    for (const Finding& finding : diagnosis.findings) {
        if (finding.disturbance && std::ranges::binary_search(finding.results, result)) {
            add_once(seen.disturbances, finding.id);
        }
    }
    const auto readings = measured.measurement
                              ? overlapping(session.telemetry.host, measured.measurement->span)
                              : std::span<const HostSample>{};
    for (const HostSample& sample : readings) {
        seen.cores_taken =
            seen.cores_taken.value_or(0) + taken_share(sample) / static_cast<double>(readings.size());
        // Too short to be worth a finding, and yet as long as a point. Work on a CPU loses what others take.
        if (seen.disturbances.empty() && seen.device != nullptr && seen.device->kind == DeviceKind::cpu &&
            taken_share(sample) > 0.15) {
            seen.disturbances.emplace_back(burst);
        }
    }
    return seen;
}

const Metric* leading_metric(const Result& result) {
    for (const std::string_view id : {"throughput", "slowdown", "load_latency", "round_trip"}) {
        if (const Metric* metric = result.metric(id)) {
            return metric;
        }
    }
    const bool any = result.measurement && !result.measurement->metrics.empty();
    return any ? &result.measurement->metrics.front() : nullptr;
}

Judgement judge(const Observation& baseline, const Observation& other, double leeway) {
    if (baseline.metric->id != other.metric->id || baseline.metric->unit != other.metric->unit) {
        return {.reason = "the two give different metrics"};
    }
    if (direction_of(*baseline.metric) == 0) {
        return {.reason = baseline.metric->id + " is not a speed"};
    }
    if (only_one_times_launches(baseline, other)) {
        return {.reason = "one side timed a launch for each pass, and the other did not"};
    }
    const Speed sampled = sampled_speed(*baseline.metric, *other.metric);
    const double allowance =
        leeway * queue_leeway(baseline, other) * std::max(allowance_of(baseline), allowance_of(other));
    const Speed speed{sampled.ratio, sampled.low / allowance, sampled.high * allowance};
    if (!std::isnormal(speed.low) || !std::isnormal(speed.high) || speed.low < 1e-12 || speed.high > 1e12) {
        return {.reason = "the figures are too far apart to be of one thing"};
    }
    Judgement judgement{.change = change_of(sampled, allowance),
                        .speed = speed,
                        .disturbed = !baseline.disturbances.empty() || !other.disturbances.empty()};
    const bool too_few =
        std::min(baseline.metric->samples.size(), other.metric->samples.size()) < least_samples;
    if (judgement.disturbed) {
        if (too_few || !stands_despite_disturbance(judgement.change, speed, baseline, other)) {
            judgement.change = Change::inconclusive;
        }
        judgement.reason = disturbance_text(baseline, other);
    } else if (too_few) {
        judgement.change = Change::inconclusive;
        judgement.reason = "too few samples";
    } else if (judgement.change == Change::inconclusive) {
        const bool within = speed.ratio < allowance && speed.ratio > 1 / allowance;
        judgement.reason = within && sampled.high < sampled.low * allowance
                               ? fmt::format("runs can differ by {}", format_percent(allowance - 1))
                               : "the samples are too scattered";
    }
    if (!judgement.disturbed) {
        const double usual = std::max(run_to_run(baseline), run_to_run(other));
        judgement.leaning = speed.ratio > usual       ? Change::faster
                            : speed.ratio < 1 / usual ? Change::slower
                                                      : Change::same;
    }
    judgement.regression = judgement.change == Change::slower && !judgement.disturbed;
    return judgement;
}

} // namespace gpuwb
