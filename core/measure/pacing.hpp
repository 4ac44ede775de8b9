#pragma once

#include "core/measure/bench.hpp"

// Ways to sample in which time itself is the subject. Each can stand in as a Bench::Sampling.
namespace gpuwb {

/// What the timing thread does while the device is idle.
enum class HostWait { asleep, spinning };
constexpr auto names(HostWait /*tag*/) {
    return std::to_array<std::string_view>({"asleep", "spinning"});
}

/// Each sample follows `gap_s` in which the device has nothing to do.
Samples sample_after_gaps(Workload& workload, const Bench& bench, double gap_s, HostWait wait);
/// How many samples that takes.
std::size_t gap_samples(const SamplingPolicy& policy, double gap_s);

/// A stretch of a load that runs without a break.
struct Window {
    double end_s = 0;  ///< From the start of the load.
    double wall_s = 0; ///< Per operation, by the host's clock.
    std::optional<double> clock_mhz;
    std::optional<double> power_w;
};

struct LoadProfile {
    double rest_s = 0; ///< Before the load, so that the device starts from idle.
    double length_s = 0;
    double window_s = 0;
};

/// For a workload that gives `device_s`. Each sample is the mean of one of the `windows` that this adds.
Samples sample_over_time(Workload& workload, Bench& bench, const LoadProfile& profile,
                         std::vector<Window>& windows);

} // namespace gpuwb
