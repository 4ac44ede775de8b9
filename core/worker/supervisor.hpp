#pragma once

#include "core/model/events.hpp"

#include <stop_token>

namespace gpuwb {

/// Keeps drivers out of this process: starts workers, and replaces one that crashes or hangs.
/// Its calls block, and return soon after a stop is requested. A worker's faults become data, never
/// exceptions.
struct Supervisor {
    std::vector<std::string> worker_command = local_worker();
    /// A worker that makes no progress for this long has hung.
    double deadline_s = 60;

    /// The `gpuwb worker` beside this program.
    static std::vector<std::string> local_worker();

    [[nodiscard]] Inventory list_devices(const std::stop_token& stop = {}) const;

    /// Emits RunStarted, a Result for each point reached, telemetry, and RunEnded. Each device gets a fresh
    /// worker, so that two APIs never hold one card at once. `points` are from make_plan with this inventory.
    void run(const Request& request, const Inventory& inventory, const std::vector<Point>& points,
             const std::function<void(Event)>& emit, const std::stop_token& stop = {}) const;
};

} // namespace gpuwb
