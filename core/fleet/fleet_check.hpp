#pragma once

#include "core/fleet/machines.hpp"

#include <filesystem>
#include <functional>

// A health check of many machines, a bounded number at a time.
namespace gpuwb {

struct FleetOrder {
    FleetChoice choice;
    std::vector<std::string> devices; ///< As a Request's.
    std::size_t most_at_once = 32;
    std::filesystem::path folder; ///< If set, it gets a session for each machine, as the history does.
    /// Hears of each machine that is done, as "3 of 12: node07 is measured". Calls come one at a time.
    std::function<void(const std::string&)> report = [](const std::string& /*progress*/) {};
};

struct FleetOutcome {
    Digests digests;
    std::vector<std::string> unsaved; ///< Why sessions could not be written.
};

/// Every machine gets digests, or is absent. A stop ends the checks and withdraws their jobs. Throws
/// InputError, but only before any has begun.
FleetOutcome check_fleet(const FleetOrder& order, const std::stop_token& stop);

} // namespace gpuwb
