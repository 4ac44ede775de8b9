#pragma once

#include "core/model/session.hpp"

#include <filesystem>

namespace gpuwb {

/// `root` holds proc, sys and etc: "/" but in tests. What cannot be read is empty.
HostInfo read_host_info(const std::filesystem::path& root);

/// What a process can take without swapping or passing its container's limit.
std::optional<std::uint64_t> read_free_memory(const std::filesystem::path& root);

} // namespace gpuwb
