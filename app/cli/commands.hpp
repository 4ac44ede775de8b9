#pragma once

#include "core/model/request.hpp"

// Each command prints its result and gives the exit code. Bad input is thrown as an InputError.
namespace gpuwb::cli {

constexpr int exit_done = 0;
constexpr int exit_point_failed = 1;
constexpr int exit_bad_input = 2;
constexpr int exit_interrupted = 130;

int devices(bool json);
int tests(bool json);
/// With no `output`, the session is kept in the user's data folder.
int run(const Request& request, const std::optional<std::string>& output, bool json);
/// Measures a saved session's disturbed points again, into a copy of it.
int rerun(const std::string& file, const std::optional<std::string>& output, bool json);
int show(const std::string& file, bool json);
int sensors(bool json);
/// Gives the command's exit code.
int watch(const std::vector<std::string>& command, const std::optional<std::string>& output, bool json);

/// Writes "gpuwb: MESSAGE" to standard error.
void tell(std::string_view message);

} // namespace gpuwb::cli
