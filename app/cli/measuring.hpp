#pragma once

#include "app/cli/commands.hpp"
#include "core/runner/runner.hpp"

// What run and rerun share: the machines to measure, the progress bar, and what is printed at the end.
namespace gpuwb::cli {

/// The value of an option that sets a time limit. Throws InputError.
double read_seconds(const char* option, std::string_view typed);

/// One for each --host or --via, or else one for this machine. Throws InputError.
std::vector<Supervisor> supervisors_of(const Options& options);

/// Measures on all of those machines at once, stores each one's session, and prints the session or their
/// comparison. Gives the exit code.
int measure_and_report(const std::vector<Step>& steps, const Options& options);

} // namespace gpuwb::cli
