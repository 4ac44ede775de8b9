#pragma once

#include "core/model/session.hpp"

namespace gpuwb {

// Rules, tables and plots take time in proportion to the results only while the others stay small.
constexpr std::size_t most_session_results = 100'000;
constexpr std::size_t most_session_devices = 128;
constexpr std::size_t most_session_tests = 64;
constexpr std::size_t most_names_per_test = 64; ///< Of parameters and metrics together.

/// Checks what the rules and the views take for granted of a session from a file. Throws JsonError.
void check_session(const Session& session);

} // namespace gpuwb
