#include "core/telemetry/nvml_sensor.hpp"

#include <fmt/core.h>

#include <limits>

#include <dlfcn.h>

namespace gpuwb {
namespace {

std::optional<double> watts(std::optional<unsigned> milliwatts) {
    return milliwatts ? std::optional(*milliwatts / 1e3) : std::nullopt;
}

/// No sensor used here reads 0 or all ones on a working card; drivers give them for "unknown".
std::optional<unsigned> plausible(unsigned value) {
    return value == 0 || value == std::numeric_limits<unsigned>::max() ? std::nullopt : std::optional(value);
}

} // namespace

template <class Function>
Function* NvmlSensor::symbol(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(library_, name));
}

template <class Function, class... Arguments>
std::optional<unsigned> NvmlSensor::number(const char* name, Arguments... arguments) const {
    auto* const get = symbol<Function>(name);
    unsigned value = 0;
    return get != nullptr && get(handle_, arguments..., &value) == nvml::success ? plausible(value)
                                                                                 : std::nullopt;
}

NvmlSensor::NvmlSensor(const DeviceInfo& device, const char* library)
    : library_(dlopen(library, RTLD_NOW | RTLD_LOCAL)), card_(device.card) {
    auto* const init = library_ != nullptr ? symbol<nvml::Call>("nvmlInit_v2") : nullptr;
    if (init == nullptr) {
        throw NoSensor("GPU sensors are read through NVIDIA's NVML, which is not installed");
    }
    if (const nvml::Status status = init(); status != nvml::success) {
        auto* const text_of = symbol<nvml::ErrorString>("nvmlErrorString");
        throw NoSensor(
            fmt::format("NVML did not start: {}", text_of != nullptr ? text_of(status) : "no reason given"));
    }
    const auto found_by = [&](const char* name, const std::string& key) {
        auto* const get = symbol<nvml::GetHandle>(name);
        return get != nullptr && get(key.c_str(), &handle_) == nvml::success;
    };
    if (!(device.uuid && found_by("nvmlDeviceGetHandleByUUID", "GPU-" + *device.uuid)) &&
        !(device.pci_address && found_by("nvmlDeviceGetHandleByPciBusId_v2", *device.pci_address))) {
        throw NoSensor("GPU sensors are read through NVIDIA's NVML, which does not know this card");
    }
    max_clock_mhz_ = number<nvml::GetNumberOf>("nvmlDeviceGetMaxClockInfo", nvml::clock_sm);
}

std::optional<unsigned> NvmlSensor::power_mw() const {
    // GetPowerUsage is an average over a second on recent cards, which is longer than a point.
    nvml::FieldValue field{.field = nvml::field_power_instant};
    auto* const get = symbol<nvml::GetFields>("nvmlDeviceGetFieldValues");
    if (get != nullptr && get(handle_, 1, &field) == nvml::success && field.status == nvml::success &&
        field.type == nvml::value_unsigned_int) {
        return plausible(field.value);
    }
    return number<nvml::GetNumber>("nvmlDeviceGetPowerUsage");
}

std::optional<bool> NvmlSensor::power_capped() const {
    for (const char* name :
         {"nvmlDeviceGetCurrentClocksEventReasons", "nvmlDeviceGetCurrentClocksThrottleReasons"}) {
        auto* const get = symbol<nvml::GetReasons>(name);
        if (unsigned long long reasons = 0; get != nullptr && get(handle_, &reasons) == nvml::success) {
            // An idle card's clock is low whatever the cap says.
            return (reasons & nvml::reason_power_cap) != 0 && (reasons & nvml::reason_idle) == 0;
        }
    }
    return std::nullopt;
}

GpuSample NvmlSensor::read(Span span) const {
    return {.span = span,
            .card = card_,
            .core_clock_mhz = number<nvml::GetNumberOf>("nvmlDeviceGetClockInfo", nvml::clock_sm),
            .max_core_clock_mhz = max_clock_mhz_,
            .power_w = watts(power_mw()),
            .power_limit_w = watts(number<nvml::GetNumber>("nvmlDeviceGetEnforcedPowerLimit")),
            .temperature_c = number<nvml::GetNumberOf>("nvmlDeviceGetTemperature", nvml::temperature_gpu),
            .power_capped = power_capped(),
            .link_generation = number<nvml::GetNumber>("nvmlDeviceGetCurrPcieLinkGeneration"),
            .link_width = number<nvml::GetNumber>("nvmlDeviceGetCurrPcieLinkWidth")};
}

} // namespace gpuwb
