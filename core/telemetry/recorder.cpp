#include "core/telemetry/recorder.hpp"

#include "core/telemetry/host_sensor.hpp"
#include "core/telemetry/nvml_sensor.hpp"

#include <condition_variable>
#include <mutex>
#include <utility>

namespace gpuwb {
namespace {

using Emit = std::function<void(SensorReport)>;

constexpr std::chrono::milliseconds gpu_period{50};
// Linux counts CPU time in hundredths of a second, so shorter spans are mostly rounding.
constexpr double host_period_s = 0.2;
constexpr double shortest_host_span_s = 0.1;

std::optional<NvmlSensor> open_gpu_sensor(const DeviceInfo& device, const Emit& emit) {
    if (device.kind == DeviceKind::cpu) {
        emit(SensorGap{device.card, "no clock or power sensor is read"});
        return std::nullopt;
    }
    try {
        return NvmlSensor(device);
    } catch (const NoSensor& error) {
        emit(SensorGap{device.card, error.what()});
        return std::nullopt;
    }
}

/// False if the wait was cut short by a stop.
bool wait(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, gpu_period, [] { return false; });
    return !stop.stop_requested();
}

void record(const std::stop_token& stop, const std::optional<NvmlSensor>& gpu, const OwnWork& own,
            Stopwatch clock, const Emit& emit) {
    double gpu_read_s = clock.seconds();
    double host_read_s = gpu_read_s;
    HostSensor host("/", own, host_read_s);
    for (bool running = true; running;) {
        running = wait(stop);
        // The last round covers the end of the last point, and waits until it has enough to go by.
        if (!running) {
            std::this_thread::sleep_for(
                std::chrono::duration<double>(host_read_s + shortest_host_span_s - clock.seconds()));
        }
        const double now_s = clock.seconds();
        if (gpu) {
            emit(gpu->read({std::exchange(gpu_read_s, now_s), now_s}));
        }
        if (!running || now_s - host_read_s >= host_period_s) {
            host_read_s = clock.seconds();
            if (auto sample = host.read(host_read_s)) {
                emit(std::move(*sample));
            } else {
                emit(SensorGap{host_source, "/proc/stat gives no CPU times here"});
            }
        }
    }
}

} // namespace

// NVML starts here, not on the thread, so that it is ready before the first point.
Recorder::Recorder(const DeviceInfo& device, Stopwatch clock, std::function<void(SensorReport)> emit) {
    const auto gpu = open_gpu_sensor(device, emit);
    thread_ = std::jthread(record, gpu, OwnWork::of_this_thread(), clock, std::move(emit));
}

} // namespace gpuwb
