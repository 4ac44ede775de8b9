#pragma once

#include "core/model/time.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gpuwb {

struct ProgramLoad {
    std::string name;
    double cores = 0;

    bool operator==(const ProgramLoad&) const = default;
};

/// Averages over `span`, on the CPUs that the worker may use.
struct HostSample {
    Span span;
    std::uint64_t cores = 0;
    double other_cores = 0;                ///< Busy time that is neither the worker's nor its parent's.
    std::optional<double> run_queue_share; ///< The part of the span that the timing thread waited for a CPU.
    std::vector<ProgramLoad> programs;     ///< The busiest others; looked up only under load.

    bool operator==(const HostSample&) const = default;
};

/// A reading taken at the end of `span`, which began at the reading before. Empty fields are unknown.
struct GpuSample {
    Span span;
    std::string card;
    std::optional<double> core_clock_mhz;
    std::optional<double> max_core_clock_mhz;
    std::optional<double> power_w;
    std::optional<double> power_limit_w;
    std::optional<double> temperature_c;
    std::optional<bool> power_capped; ///< The driver says that it holds the clock down for power.
    std::optional<std::uint64_t> link_generation;
    std::optional<std::uint64_t> link_width;

    bool operator==(const GpuSample&) const = default;
};

/// A sensor that gave nothing, and why.
struct SensorGap {
    std::string source; ///< A card, or `host_source`.
    std::string reason;

    bool operator==(const SensorGap&) const = default;
};
constexpr const char* host_source = "host";

/// Samples are in order of time.
struct Telemetry {
    std::vector<HostSample> host;
    std::vector<GpuSample> gpu;
    std::vector<SensorGap> gaps;

    bool operator==(const Telemetry&) const = default;
};

/// The samples that share some time with `span`.
template <class Sample>
std::span<const Sample> overlapping(const std::vector<Sample>& samples, Span span) {
    const auto first = std::partition_point(samples.begin(), samples.end(), [&](const Sample& sample) {
        return sample.span.end_s <= span.begin_s;
    });
    return {first, std::partition_point(first, samples.end(), [&](const Sample& sample) {
                return sample.span.begin_s < span.end_s;
            })};
}

} // namespace gpuwb
