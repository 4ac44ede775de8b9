#pragma once

#include "core/model/device.hpp"
#include "core/model/telemetry.hpp"
#include "core/telemetry/nvml_api.hpp"

#include <stdexcept>

namespace gpuwb {

struct NoSensor : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// An NVIDIA card's clock, power, temperature and link. The library is opened at run time, and stays open.
class NvmlSensor {
public:
    /// Finds the card by UUID or PCI address: NVML's indices are not CUDA's. Throws NoSensor.
    explicit NvmlSensor(const DeviceInfo& device, const char* library = "libnvidia-ml.so.1");

    [[nodiscard]] GpuSample read(Span span) const;

private:
    template <class Function>
    Function* symbol(const char* name) const;
    template <class Function, class... Arguments>
    std::optional<unsigned> number(const char* name, Arguments... arguments) const;
    [[nodiscard]] std::optional<unsigned> power_mw() const;
    [[nodiscard]] std::optional<bool> power_capped() const;

    void* library_;
    nvml::Handle handle_ = nullptr;
    std::string card_;
    std::optional<unsigned> max_clock_mhz_;
};

} // namespace gpuwb
