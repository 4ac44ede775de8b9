#pragma once

#include "core/model/events.hpp"

#include <stop_token>

namespace gpuwb {

struct MonitorScope {
    std::string root = "/";   ///< Holds proc and sys.
    bool for_subject = false; ///< This process's descendants are our own work, and may use the GPUs.
};

/// Keeps drivers out of this process: starts workers, and replaces one that crashes or hangs.
/// Its calls block, and return soon after a stop is requested. A worker's faults become data, never
/// exceptions.
struct Supervisor {
    std::vector<std::string> worker_command = local_worker();
    /// A worker that makes no progress for this long has hung.
    double deadline_s = 60;
    /// The loads that the user has switched on, with which host samples are marked.
    std::function<std::vector<LoadKind>()> own_loads = [] { return std::vector<LoadKind>{}; };

    /// The `gpuwb worker` beside this program.
    static std::vector<std::string> local_worker();

    /// The name that sessions from that worker carry.
    static std::string local_host_name();

    [[nodiscard]] Inventory list_devices(const std::stop_token& stop = {}) const;

    /// Emits RunStarted, a Result for each point reached, telemetry, and RunEnded. Each device gets a fresh
    /// worker, so that two APIs never hold one card at once. `points` are from make_plan with this inventory.
    void run(const Request& request, const Inventory& inventory, const std::vector<Point>& points,
             const std::function<void(Event)>& emit, const std::stop_token& stop = {}) const;

    /// As `run`, but starts with RerunStarted. `results` are from plan_rerun with this inventory.
    void rerun(const Session& earlier, const std::vector<std::size_t>& results, const Inventory& inventory,
               const std::function<void(Event)>& emit, const std::stop_token& stop = {}) const;

    /// Emits RunStarted, an Inventory of the cards that have sensors, a Baseline, and telemetry until it is
    /// stopped or the worker fails; then RunEnded.
    void monitor(const MonitorScope& scope, const std::function<void(Event)>& emit,
                 const std::stop_token& stop) const;
};

} // namespace gpuwb
