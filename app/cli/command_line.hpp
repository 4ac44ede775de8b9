#pragma once

#include "app/cli/comparing.hpp"
#include "app/cli/exporting.hpp"
#include "app/cli/fleet.hpp"
#include "app/cli/setups.hpp"

namespace gpuwb::cli {

/// What was typed. The members that the command has no options for keep their defaults.
struct CommandLine {
    std::string command; ///< Such as "run".
    Options options;
    Request request;
    RunOptions run;
    std::string file;               ///< For show and rerun.
    std::vector<std::string> paths; ///< For fleet and trend.
    Selection selection;            ///< For compare and export.
    CompareFlags compare;
    FleetOptions fleet;
    ExportOptions exporting;
    std::vector<std::string> watched; ///< The user's own command, for watch and trace.
};

/// Nothing if help or the version was asked for, which is then printed. Throws InputError.
std::optional<CommandLine> read_command_line(int argc, char** argv);

} // namespace gpuwb::cli
