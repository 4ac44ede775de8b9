#pragma once

#include "app/cli/commands.hpp"

// `paths` are session files, or folders of them. None stands for the history.
namespace gpuwb::cli {

/// The options by which fleet measures, beside those that it shares with check, as they were typed.
struct FleetOptions {
    std::vector<std::string> hosts_files;
    std::string partition;
    std::string nodes;
    std::string login;
    std::string srun_options;
    std::string time_limit;
    std::optional<std::size_t> jobs;
    std::vector<std::string> devices;
};

/// Exits with 1 for an odd card, else with 2 for a file that is no session, else with 3 if any is not judged.
int fleet(const std::vector<std::string>& paths, const Options& options, const FleetOptions& measuring);

int trend(const std::vector<std::string>& paths, const Options& options);

} // namespace gpuwb::cli
