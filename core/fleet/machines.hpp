#pragma once

#include "core/fleet/digest_index.hpp"
#include "core/worker/remote.hpp"

#include <stop_token>

// The machines of a fleet, and how each is reached.
namespace gpuwb {

/// As the user typed it. Lists are read by hosts_in.
struct FleetChoice {
    std::string hosts;                  ///< Reached through OpenSSH.
    std::vector<std::string> launchers; ///< One machine each.
    std::string partition;              ///< Slurm's.
    std::string nodes;
    std::string login; ///< The host on which Slurm's commands run, if not here.
    std::string srun_options;
    std::string program; ///< As Remote's.
    /// For a machine to start, and then again for its check.
    double time_limit_s = 120;

    [[nodiscard]] bool uses_slurm() const { return !partition.empty() || !nodes.empty(); }
    [[nodiscard]] bool any() const { return !hosts.empty() || !launchers.empty() || uses_slurm(); }
};

struct FleetMachine {
    std::string name; ///< Empty if only the machine itself can tell.
    Remote remote;

    [[nodiscard]] const std::string& name_or_launcher() const { return name.empty() ? remote.name() : name; }
};

struct FleetMachines {
    std::vector<FleetMachine> to_measure; ///< Those that are likely to wait come last.
    std::vector<AbsentMachine> absent;    ///< Those that Slurm knows to be out of service.
};

/// Asks Slurm for its nodes, if it is used. Throws InputError.
FleetMachines machines_of(const FleetChoice& choice, const std::stop_token& stop);

} // namespace gpuwb
