#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpuwb {

std::uint64_t this_process_id();

/// Equal for two processes only if a process's number means the same to both. Empty if that is unknown.
std::string process_space();

/// This process's parent, that one's parent and so on, short of the system's first process.
std::vector<std::uint64_t> ancestors();

} // namespace gpuwb
