#pragma once

#include "core/model/events.hpp"

// The supervisor writes one Job to the worker's standard input. The worker answers with Messages, one JSON
// object a line, of which the first is Hello.
namespace gpuwb {

struct ListJob {
    std::vector<std::string> skip; ///< Backends already dealt with.
};

struct RunJob {
    DeviceInfo device;
    Preset preset = Preset::quick;
    double clock_s = 0; ///< The session's clock, which the worker continues.
    std::vector<Point> points;
    bool sensors_off = false;
};

/// Reads every sensor until the worker is ended.
struct MonitorJob {
    std::string root;         ///< Holds proc and sys.
    bool for_subject = false; ///< All that descends from the worker's parent is the subject.
    double clock_s = 0;
};

/// Makes a load. Each later line of input switches it, and is answered with Alive.
struct LoadJob {
    LoadKind kind = LoadKind::cpu;
    DeviceInfo device;
};
constexpr std::string_view load_on = "on";
constexpr std::string_view load_off = "off";

/// Opens the device and launches once. The answer is a Result, with each step's time as a metric.
struct ColdJob {
    DeviceInfo device;
};

using Job = std::variant<ListJob, RunJob, MonitorJob, LoadJob, ColdJob>;

struct Hello {
    std::string version;
    HostInfo host;
};

/// Comes before a backend's Inventory, so that a crash in between has a name.
struct Loading {
    std::string backend;
};

/// The device is open, or the current point is still moving.
struct Alive {};

/// The load cannot run.
struct Refusal {
    std::string reason;
};

/// The worker has sent all that it will, and exits. Points that it has not answered need a new one.
struct Done {};

using Message = std::variant<Hello, Loading, Inventory, Alive, Result, HostSample, GpuSample, SensorGap,
                             Baseline, Refusal, Done>;

std::string encode(const Job& job);
std::string encode(const Message& message);

/// Both throw std::runtime_error.
Job decode_job(std::string_view line);
Message decode_message(std::string_view line);

} // namespace gpuwb
