#include "core/views/ceiling.hpp"

#include "core/model/averages.hpp"
#include "core/views/selection.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

/// Per lane and direction, after line encoding and before packet headers: 8b/10b in generations 1 and 2,
/// 128b/130b up to 5, and 242 bytes of each 256-byte flit in 6.
constexpr auto lane_bytes_per_second = std::to_array<double>(
    {2.5e9 / 10, 5e9 / 10, 8e9 * 16 / 130, 16e9 * 16 / 130, 32e9 * 16 / 130, 64e9 / 8 * 242 / 256});

/// Links slow down when idle, so only readings under the point's own load count, and the best of those.
std::optional<Limit> link_limit(const Session& session, const DeviceInfo& device, Span span) {
    std::optional<Limit> best;
    for (const GpuSample& sample : overlapping(session.telemetry.gpu, span)) {
        const std::uint64_t generation = sample.link_generation.value_or(0);
        const std::uint64_t width = sample.link_width.value_or(0);
        if (sample.card != device.card || generation == 0 || generation > lane_bytes_per_second.size() ||
            width == 0) {
            continue;
        }
        const double rate = lane_bytes_per_second.at(generation - 1) * static_cast<double>(width);
        if (!best || rate > best->value) {
            best = {rate, fmt::format("PCIe {} x{}", generation, width)};
        }
    }
    return best;
}

std::optional<Limit> memory_limit(const DeviceInfo& device, double bytes) {
    if (!device.memory_limit_bytes_per_second ||
        bytes < 2 * static_cast<double>(device.cache_bytes.value_or(0))) {
        return std::nullopt;
    }
    return Limit{*device.memory_limit_bytes_per_second, "memory bus"};
}

} // namespace

std::optional<Limit> limit_of(const Session& session, const Result& result, const Subject& subject) {
    const DeviceInfo* device = find_device(session.devices, result.point.device);
    if (subject.ceiling == Ceiling::none || device == nullptr || !result.measurement ||
        device->shares_host_memory) {
        return std::nullopt;
    }
    if (subject.ceiling == Ceiling::power || subject.ceiling == Ceiling::clock) {
        const GpuSample gpu =
            gpu_average(session.telemetry, device->card, {result.measurement->span}).value_or(GpuSample{});
        const Limit limit = subject.ceiling == Ceiling::power
                                ? Limit{gpu.power_limit_w.value_or(0), "power"}
                                : Limit{1e6 * gpu.max_core_clock_mhz.value_or(0), "the clock"};
        return limit.value > 0 ? std::optional(limit) : std::nullopt;
    }
    return subject.ceiling == Ceiling::link ? link_limit(session, *device, result.measurement->span)
                                            : memory_limit(*device, x_of(result.point, subject));
}

} // namespace gpuwb
