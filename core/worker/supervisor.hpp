#pragma once

#include "core/model/events.hpp"
#include "core/model/notice.hpp"
#include "core/worker/remote.hpp"

#include <functional>
#include <stop_token>

namespace gpuwb {

struct MonitorScope {
    std::string root = "/";   ///< Holds proc and sys.
    bool for_subject = false; ///< This process's descendants are our own work, and may use the GPUs.
    Stopwatch clock{};        ///< The session's, on which the readings are timed.
};

/// Keeps drivers out of this process: starts workers, here or on another machine, and replaces one that
/// crashes or hangs. Its calls block, and return soon after a stop is requested.
///
/// A run first waits until nobody else is measuring on that machine. If it is stopped before it has begun, it
/// emits nothing; if it cannot begin, it throws InputError. From then on faults become data, never
/// exceptions.
struct Supervisor {
    using Emit = std::function<void(Event)>;

    std::vector<std::string> worker_command = local_worker();
    /// A worker that makes no progress for this long has hung.
    double deadline_s = 60;
    /// The loads that the user has switched on, with which this machine's samples are marked.
    std::function<std::vector<LoadKind>()> own_loads = [] { return std::vector<LoadKind>{}; };
    /// The machine whose devices are listed and measured, if it is not this one.
    std::optional<Remote> remote;
    /// A link to it that carries nothing for this long is lost, and both ends give up.
    double link_deadline_s = 30;
    /// Otherwise a run that finds another under way is refused, with the other's name.
    bool waits = true;
    /// Tells the user of a wait, or of a lost link. It is called on the thread of the blocking call.
    Notify notify = [](const Notice& /*notice*/) {};

    /// What the points of a run that is about to start gave in earlier runs on that host.
    std::function<std::vector<PastFigure>(const RunStarted&, const std::string& host)> recall =
        [](const RunStarted& /*run*/, const std::string& /*host*/) { return std::vector<PastFigure>{}; };

    static Supervisor at(Remote remote) { return {.remote = std::move(remote)}; }

    /// The `gpuwb worker` beside this program.
    static std::vector<std::string> local_worker();

    /// The name that sessions from that worker carry.
    static std::string local_host_name();

    /// Never throws: a machine that cannot be reached is one of the problems.
    [[nodiscard]] Inventory list_devices(const std::stop_token& stop = {}) const;

    /// Lists the devices, plans, and emits RunStarted, a Result for each point reached, telemetry, and
    /// RunEnded. Each device gets a fresh worker, so that two APIs never hold one card at once. Another
    /// machine is entered once for all of this, since a launcher may queue and may choose a different node
    /// each time.
    void run(const Request& request, const Emit& emit, const std::stop_token& stop = {}) const;

    /// As above, with `points` from make_plan with an inventory that was listed before. On another machine
    /// both are made afresh, and RunStarted has the new ones.
    void run(const Request& request, const Inventory& inventory, const std::vector<Point>& points,
             const Emit& emit, const std::stop_token& stop = {}) const;

    /// As `run`, but starts with RerunStarted, and measures these results again if plan_rerun allows it.
    void rerun(const Session& earlier, const std::vector<std::size_t>& results, const Emit& emit,
               const std::stop_token& stop = {}) const;

    /// As above, with an inventory that was listed before.
    void rerun(const Session& earlier, const std::vector<std::size_t>& results, const Inventory& inventory,
               const Emit& emit, const std::stop_token& stop = {}) const;

    /// Measures `request` into a copy of `earlier`, if can_add_to allows that, and else as `run` does.
    void add_to(const Session& earlier, const Request& request, const Inventory& inventory, const Emit& emit,
                const std::stop_token& stop = {}) const;

    /// Always of this machine. Emits RunStarted, an Inventory of the cards that have sensors, a Baseline, and
    /// telemetry until it is stopped or the worker fails; then RunEnded.
    void monitor(const MonitorScope& scope, const Emit& emit, const std::stop_token& stop) const;
};

} // namespace gpuwb
