#include "core/views/ceiling.hpp"

#include "core/model/averages.hpp"
#include "core/views/selection.hpp"

namespace gpuwb {
namespace {

std::optional<Limit> link_limit(const Session& session, const Result& result, bool both_ways) {
    const auto link = session.link_during(result);
    if (!link) {
        return std::nullopt;
    }
    return Limit{link->bytes_per_second() * (both_ways ? 2 : 1),
                 link->name() + (both_ways ? ", both ways" : "")};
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
    return subject.ceiling == Ceiling::memory
               ? memory_limit(*device, x_of(result.point, subject))
               : link_limit(session, result, subject.ceiling == Ceiling::both_ways);
}

} // namespace gpuwb
