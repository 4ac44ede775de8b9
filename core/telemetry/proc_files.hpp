#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// Readers for Linux's /proc and /sys. A missing or malformed file gives nothing, never an error.
namespace gpuwb::proc {

/// The file's text, or "" if it cannot be read.
std::string read_text(const std::filesystem::path& file);

std::optional<std::uint64_t> to_number(std::string_view text);

/// The trimmed rest of the first line that starts with `key` and then `separator`.
std::optional<std::string> value_of(std::string_view text, std::string_view key, char separator = ':');

/// The unit of all times below; Linux fixes it at 100 on every architecture that has a GPU driver.
constexpr double ticks_per_second = 100;

struct CpuTimes {
    std::uint64_t cpus = 0;
    std::uint64_t busy_ticks = 0;
    std::uint64_t spare_ticks = 0; ///< Idle, waiting for a disk, or taken by the hypervisor.
};

/// Totals from /proc/stat over the CPUs in `allowed_list` ("0-3,8"), or over all if that is empty.
std::optional<CpuTimes> cpu_times(std::string_view stat, std::string_view allowed_list);

struct ProcessTimes {
    std::string name;
    std::uint64_t own_ticks = 0;
    std::uint64_t children_ticks = 0; ///< Of children that have ended.
};

/// From the text of /proc/PID/stat.
std::optional<ProcessTimes> process_times(std::string_view stat);

} // namespace gpuwb::proc
