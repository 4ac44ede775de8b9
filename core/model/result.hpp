#pragma once

#include "core/model/call.hpp"
#include "core/model/cause.hpp"
#include "core/model/link.hpp"
#include "core/model/params.hpp"
#include "core/model/product_trials.hpp"
#include "core/model/time.hpp"
#include "core/model/units.hpp"

namespace gpuwb {

/// One thing to measure.
struct Point {
    std::string test;
    std::string device;
    Params params;

    bool operator==(const Point&) const = default;
};

enum class Status { ok, unsupported, wrong_result, error, timed_out, crashed, cancelled };
constexpr auto names(Status /*tag*/) {
    return std::to_array<std::string_view>(
        {"ok", "unsupported", "wrong-result", "error", "timed-out", "crashed", "cancelled"});
}

constexpr bool is_failure(Status status) {
    return status != Status::ok && status != Status::unsupported && status != Status::cancelled;
}

struct Summary {
    double median = 0;
    double low = 0; ///< `low` to `high` is the median's 95% interval.
    double high = 0;
    double p10 = 0; ///< `p10` to `p90` is the spread of the samples.
    double p90 = 0;
    double p99 = 0;

    bool operator==(const Summary&) const = default;
};

struct Metric {
    std::string id;
    Unit unit = Unit::seconds;
    std::vector<double> samples; ///< In the order taken; never empty, and each finite and positive.
    std::uint64_t invalid = 0;   ///< Readings left out as impossible.
    Summary summary;             ///< Derived from `samples`; not stored.
    /// For a series over time: when each sample ended, from the start of the load. Otherwise empty.
    std::vector<double> times_s;

    bool operator==(const Metric&) const = default;
};

/// What the timing thread itself read around a point, which no driver's lag blurs. Empty fields are unknown.
struct Conditions {
    // The core clock, from the device's own counters.
    std::optional<double> clock_before_mhz; ///< Before the warm-up.
    std::optional<double> clock_first_mhz;  ///< As sampling began.
    std::optional<double> clock_last_mhz;   ///< As it ended.
    /// The part of a probe kernel's time that other contexts took, before or after the point: the larger.
    std::optional<double> taken_share;
    std::optional<double> longest_slice_s; ///< The longest time for which they had the device.
    std::optional<double> throttled_s;     ///< By a CPU quota during sampling, summed over the CPUs.
    /// How fast the timing thread copied host memory just after the point: a control for other programs'
    /// load.
    std::optional<double> host_copy_bytes_per_second;
    /// For a large pinned copy, where the API does not promise to pin: how many times as fast such memory
    /// moved as pageable memory.
    std::optional<double> pinning_gain;
    /// A kernel read the host's memory about as fast as the device's own, so no link lies between them.
    bool reads_host_memory_in_place = false;

    /// A rival that launches tiny kernels without a break takes 12% of the probe's time on an H200.
    static constexpr double least_rival_share = 0.08;

    /// Whether other contexts took enough of the probe's time to have slowed a long kernel.
    [[nodiscard]] bool met_a_rival() const { return taken_share >= least_rival_share; }
    bool operator==(const Conditions&) const = default;
};

/// What was done at a point about a device timer that disagrees with the host's clock.
enum class TimerFault {
    none,
    timed_by_host,   ///< The host's clock stood in, so the figures include launching and waiting.
    figures_left_out ///< The figures that remain are those that the host times on every device.
};
constexpr auto names(TimerFault /*tag*/) {
    return std::to_array<std::string_view>({"none", "timed-by-host", "figures-left-out"});
}
/// What the description of a method ends with; empty for `none`.
std::string_view method_note(TimerFault fault);

/// What the sampler found at a point.
struct Measurement {
    std::string method;        ///< What ran, in the backend's words.
    Span span;                 ///< While the samples were taken.
    std::uint64_t repeats = 1; ///< Operations averaged in each sample.
    bool settled = false;      ///< The median was as tight and steady as the preset asks.
    std::vector<Metric> metrics;
    Conditions conditions;
    TimerFault timer_fault = TimerFault::none;
    CardPath path;                       ///< For a large transfer over the link, read as it ended.
    Call call;                           ///< For a matrix product.
    std::optional<std::uint64_t> passes; ///< For a read that went through its data more than once a launch.
    /// Names the way in which the test took its samples. Figures with different ids do not mean the same.
    std::string method_id;
    /// For a product of random matrices: its root-mean-square error against fp64, as a share of its size.
    std::optional<double> error_against_fp64;
    // For a product of the user's list.
    std::optional<LeastTimes> least_times;
    std::vector<Trial> trials;

    bool operator==(const Measurement&) const = default;
};

struct Result {
    Point point;
    Status status = Status::ok;
    std::optional<std::string> reason;      ///< Why the status is not `ok`, for the reader only.
    std::optional<Measurement> measurement; ///< When it is `ok`, or a soak counted its wrong results.
    std::optional<Cause> cause;             ///< The reason, for code. Read it with `cause_of`.

    [[nodiscard]] const Metric* metric(std::string_view id) const {
        if (!measurement) {
            return nullptr;
        }
        const auto found = std::ranges::find(measurement->metrics, id, &Metric::id);
        return found == measurement->metrics.end() ? nullptr : &*found;
    }
    bool operator==(const Result&) const = default;
};

/// Why a result is not `ok`. Where no cause was recorded, it is what the status alone tells.
Cause cause_of(const Result& result);

/// A result with no figure. Without a `reason`, the cause gives one.
Result unmeasured(Point point, Status status, const Cause& cause, const std::string& reason = "");

} // namespace gpuwb
