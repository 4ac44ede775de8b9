#pragma once

#include "app/cli/commands.hpp"
#include "core/storage/history.hpp"
#include "core/worker/supervisor.hpp"

// What run, rerun and watch share: where to measure, and where the session goes.
namespace gpuwb::cli {

/// One for each --host or --via, or else one for this machine. Throws InputError.
std::vector<Supervisor> supervisors_of(const Options& options);

using Measure = std::function<void(const Supervisor&, const Supervisor::Emit&, const std::stop_token&)>;

/// Measures on all of those machines at once, stores each one's session, and prints the session or their
/// comparison. Gives the exit code.
int measure_and_report(const Measure& measure, const Options& options);

/// Saves to any `output`, calls `keep`, and tells the user. Gives the file that the session is in, or "".
std::string store(const Session& session, const std::optional<std::string>& output,
                  const std::function<Kept()>& keep,
                  const std::function<void(const std::string&)>& say = tell);

} // namespace gpuwb::cli
