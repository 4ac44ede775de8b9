#pragma once

#include "core/model/device.hpp"
#include "core/model/telemetry.hpp"

#include <functional>
#include <thread>
#include <variant>

namespace gpuwb {

using SensorReport = std::variant<HostSample, GpuSample, SensorGap>;

/// Samples the host and one device's card on a thread of its own, until it is destroyed. Make it on the
/// thread that does the timing. `emit` is called on the recorder's thread and must not block.
class Recorder {
public:
    Recorder(const DeviceInfo& device, Stopwatch clock, std::function<void(SensorReport)> emit);

private:
    std::jthread thread_;
};

} // namespace gpuwb
