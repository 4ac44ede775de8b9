#pragma once

#include <cstdint>
#include <functional>
#include <vector>

// Work whose only purpose is to be in the way. Each step is for a thread of its own to repeat, and takes a
// few milliseconds at most.
namespace gpuwb {

using BurnerSteps = std::vector<std::function<void()>>;

/// Two busy loops for each CPU that this process may use.
BurnerSteps cpu_burner();

/// Copies within `bytes` of memory, on all of those CPUs but one.
BurnerSteps memory_burner(std::uint64_t bytes);

/// Reads a nameless file at random, past the page cache. The file is written once, so the disk gets no wear
/// to speak of. Throws std::runtime_error if no usual folder is on a disk with room for it.
BurnerSteps disk_burner();

} // namespace gpuwb
