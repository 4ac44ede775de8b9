// An older driver's NVML with one card: no instant power, the earlier name for the clock's reasons, no link
// calls, and a sentinel for the temperature.
#include "core/telemetry/nvml_api.hpp"

#include <string_view>

using gpuwb::nvml::Handle;
using gpuwb::nvml::Status;

namespace {

constexpr Status not_found = 6;

template <class T>
Status answer(T* out, T value) {
    *out = value;
    return gpuwb::nvml::success;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): these are NVIDIA's names
extern "C" {

Status nvmlInit_v2() {
    return gpuwb::nvml::success;
}

Status nvmlDeviceGetHandleByPciBusId_v2(const char* address, Handle* /*handle*/) {
    return std::string_view(address) == "0000:3b:00.0" ? gpuwb::nvml::success : not_found;
}

Status nvmlDeviceGetClockInfo(Handle /*card*/, int /*clock*/, unsigned* mhz) {
    return answer(mhz, 1455U);
}

Status nvmlDeviceGetPowerUsage(Handle /*card*/, unsigned* milliwatts) {
    return answer(milliwatts, 699500U);
}

Status nvmlDeviceGetTemperature(Handle /*card*/, int /*sensor*/, unsigned* celsius) {
    return answer(celsius, ~0U);
}

Status nvmlDeviceGetCurrentClocksThrottleReasons(Handle /*card*/, unsigned long long* reasons) {
    return answer(reasons, gpuwb::nvml::reason_power_cap);
}
}
// NOLINTEND(readability-identifier-naming)
