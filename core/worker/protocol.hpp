#pragma once

#include "core/model/events.hpp"
#include "core/model/notice.hpp"
#include "core/model/start_times.hpp"

// The supervisor writes one Job to the worker's standard input. The worker answers with Messages, one JSON
// object a line, of which the first is Hello. No line may be longer than longest_line_bytes (lines.hpp).
namespace gpuwb {

/// Both ends must agree on this and on the product's version. Raise it with any change here, but never change
/// RelayJob's line or those two members of Hello: they are how two releases find out that they differ.
constexpr std::uint64_t protocol_version = 5;

struct ListJob {
    std::vector<std::string> skip; ///< Backends already dealt with.
    std::string backend;           ///< If set, only this one is listed,
    std::string driver;            ///< with only this one of its drivers.
};

/// After each Result the worker waits for a line of input, so that reading and journalling it disturb no
/// point.
struct RunJob {
    DeviceInfo device;
    Preset preset = Preset::quick;
    double epoch_s = 0; ///< Of the session's clock (Stopwatch::from_epoch).
    std::vector<Point> points;
    bool sensors_off = false;
    std::vector<std::uint64_t> carriers; ///< Processes that carry a remote run, and so are our own work.
    std::vector<PastFigure> past;
    std::vector<DeviceInfo> peers; ///< The run's other devices.
};

/// Reads every sensor until the worker is ended.
struct MonitorJob {
    std::string root;         ///< Holds proc and sys.
    bool for_subject = false; ///< All that descends from the worker's parent is the subject.
    double epoch_s = 0;
};

/// Makes a load. Each later line of input switches it, and is answered with Alive.
struct LoadJob {
    LoadKind kind = LoadKind::cpu;
    DeviceInfo device;
};
constexpr std::string_view load_on = "on";
constexpr std::string_view load_off = "off";

/// Opens the device and launches once. The answer is StartTimes, or a Result that says what went wrong.
struct ColdJob {
    DeviceInfo device;
};

/// Supervises workers for another machine. Each later line of input is an Order.
struct RelayJob {};

using Job = std::variant<ListJob, RunJob, MonitorJob, LoadJob, ColdJob, RelayJob>;

/// A relay's first order. The answer is an Inventory, or a Refusal.
struct Survey {
    bool measures = false; ///< Take the machine's lock first; a Plan follows.
    bool waits = true;
    double deadline_s = 60;
    double link_deadline_s = 30;
    std::string process_space; ///< Where these two numbers name processes (lineage.hpp).
    std::uint64_t caller = 0;
    std::uint64_t launcher = 0;
};

/// The answer is a Result for each point in order, telemetry, and RunEnded.
struct Plan {
    Preset preset = Preset::quick;
    bool sensors_off = false;
    /// The session's time so far, which is 0 but in a rerun. It is no epoch, since a relay's machine has its
    /// own.
    double elapsed_s = 0;
    std::vector<Point> points; ///< Device by device, in the inventory's order.
    std::vector<PastFigure> past;
    std::vector<std::string> devices; ///< The request's. No other device may be touched; empty for all.
};

struct Stop {};

/// The caller repeats RelayJob as its heartbeat, which also makes up for a start-up file that has read the
/// first line. The relay's is Alive.
using Order = std::variant<RelayJob, Survey, Plan, Stop>;
constexpr double heartbeat_s = 0.5;

struct Hello {
    std::string version;
    HostInfo host;
    std::uint64_t protocol = protocol_version;
};
constexpr std::string_view hello_start = R"({"hello":)";

/// Comes before a backend's Inventory, so that a crash in between has a name.
struct Loading {
    std::string backend;
    std::vector<std::string> drivers; ///< Sent in a second message, once the plugin is loaded.
};

/// The device is open, or the current point is still moving.
struct Alive {};

/// The load cannot run, or the relay cannot measure.
struct Refusal {
    std::string reason;
};

/// Takes the place of Hello when the worker's first line of input is no Job.
struct NoJob {
    bool input_ended = false; ///< Otherwise the line could not be understood.
};
constexpr std::string_view no_job_start = R"({"no_job":)";

/// The worker starts another attempt at this point, so a crash from here on is that point's.
struct Retrying {
    Point point;
};
/// The worker has sent all that it will, and exits. Points that it has not answered need a new one.
struct Done {};

using Message =
    std::variant<Hello, Loading, Inventory, Alive, Result, HostSample, GpuSample, SensorGap, Baseline,
                 Refusal, Done, Notice, RunEnded, CardStatus, StartTimes, NoJob, MeasuredAgain, Retrying>;

std::string encode(const Job& job);
std::string encode(const Order& order);
std::string encode(const Message& message);

/// These throw std::runtime_error.
Job decode_job(std::string_view line);
Order decode_order(std::string_view line);
Message decode_message(std::string_view line);
/// Reads a Hello of any release, and names it unless it is this one's: "version 0.2.0".
std::optional<std::string> other_release(std::string_view line);

/// The message as an event, if it belongs in a session.
std::optional<Event> event_of(Message message);

} // namespace gpuwb
