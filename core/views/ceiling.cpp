#include "core/views/ceiling.hpp"

#include "core/model/averages.hpp"
#include "core/views/selection.hpp"

#include <cmath>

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

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
}

double fp32_per_cycle(const std::string& architecture) {
    if (is_one_of(architecture, {"sm_61", "sm_86", "sm_87", "sm_89", "sm_90", "sm_100", "sm_120"})) {
        return 256;
    }
    return is_one_of(architecture, {"sm_60", "sm_70", "sm_75", "sm_80"}) ? 128 : 0;
}

/// FLOP per cycle and SM on dense data, where the architecture settles it; else 0.
double flop_per_cycle(const DeviceInfo& device, const std::string& type) {
    const std::string architecture = device.architecture.value_or("");
    if (type == "fp32") {
        return fp32_per_cycle(architecture);
    }
    // Other cards, of these architectures too, have their tensor cores slowed by model.
    const bool full_rate =
        std::ranges::any_of(std::array{"V100", "A100", "A800", "H100", "H200", "H800"},
                            [&](const char* model) { return device.name.find(model) != std::string::npos; });
    if (!full_rate || device.api != "CUDA") {
        return 0;
    }
    const double fp16 = architecture == "sm_90"                     ? 4096
                        : architecture == "sm_80"                   ? 2048
                        : architecture == "sm_70" && type == "fp16" ? 1024
                                                                    : 0;
    return is_one_of(type, {"fp16", "bf16"}) ? fp16
           : type == "tf32"                  ? fp16 / 2
           : type == "int8"                  ? 2 * fp16
                                             : 0;
}

std::optional<Limit> card_limit(const DeviceInfo& device, const GpuSample& gpu, const Point& point,
                                Ceiling ceiling) {
    const double mhz = gpu.max_core_clock_mhz.value_or(0);
    Limit limit{1e6 * mhz, "the clock"};
    if (ceiling == Ceiling::power) {
        limit = {gpu.power_limit_w.value_or(0), "power"};
    } else if (ceiling == Ceiling::arithmetic) {
        limit.value *= static_cast<double>(device.compute_units) *
                       flop_per_cycle(device, choice_if_any(point.params, "type"));
        limit.name = "the peak at " + std::to_string(std::lround(mhz)) + " MHz";
    }
    return limit.value > 0 ? std::optional(limit) : std::nullopt;
}

} // namespace

std::optional<Limit> limit_of(const Session& session, const Result& result, const Subject& subject) {
    const DeviceInfo* device = find_device(session.devices, result.point.device);
    if (subject.ceiling == Ceiling::none || device == nullptr || !result.measurement ||
        device->shares_host_memory) {
        return std::nullopt;
    }
    if (subject.ceiling == Ceiling::power || subject.ceiling == Ceiling::clock ||
        subject.ceiling == Ceiling::arithmetic) {
        const auto gpu = gpu_average(session.telemetry, device->card, {result.measurement->span});
        return card_limit(*device, gpu.value_or(GpuSample{}), result.point, subject.ceiling);
    }
    if (const auto rows = amount_if_any(result.point.params, "rows")) {
        // A row is a key and a value of 32 bits each.
        constexpr double row_bytes = 8;
        const auto bus = memory_limit(*device, row_bytes * static_cast<double>(*rows));
        return bus ? std::optional(Limit{bus->value / row_bytes, "reading the input"}) : std::nullopt;
    }
    return subject.ceiling == Ceiling::memory
               ? memory_limit(*device, x_of(result.point, subject))
               : link_limit(session, result, subject.ceiling == Ceiling::both_ways);
}

} // namespace gpuwb
