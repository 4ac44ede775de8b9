#include "core/telemetry/host_info.hpp"

#include "core/model/text.hpp"
#include "core/telemetry/proc_files.hpp"

namespace gpuwb {
namespace {

/// The lowest limit on a cgroup and on those above it. In a container the top one is the container's.
std::optional<std::uint64_t> memory_limit(const std::filesystem::path& mount,
                                          const std::filesystem::path& group, const char* file) {
    std::optional<std::uint64_t> lowest;
    for (auto path = group.relative_path();; path = path.parent_path()) {
        if (const auto limit = proc::to_number(proc::read_text(mount / path / file))) {
            lowest = std::min(*limit, lowest.value_or(*limit));
        }
        if (path.empty()) {
            return lowest;
        }
    }
}

} // namespace

HostInfo read_host_info(const std::filesystem::path& root) {
    const auto line = [&](const char* file) { return std::string(trim(proc::read_text(root / file))); };
    std::string system = proc::value_of(line("etc/os-release"), "PRETTY_NAME", '=').value_or("");
    std::erase(system, '"');
    if (const std::string kernel = line("proc/sys/kernel/osrelease"); !kernel.empty()) {
        system += (system.empty() ? "Linux " : ", Linux ") + kernel;
    }
    return {.name = line("proc/sys/kernel/hostname"),
            .system = system,
            .cpu = proc::value_of(line("proc/cpuinfo"), "model name").value_or("")};
}

std::optional<std::uint64_t> read_free_memory(const std::filesystem::path& root) {
    const auto free_kib =
        proc::to_number(proc::value_of(proc::read_text(root / "proc/meminfo"), "MemAvailable").value_or(""));
    if (!free_kib) {
        return std::nullopt;
    }
    std::uint64_t free = *free_kib * kib;
    for (const std::string& line : split(proc::read_text(root / "proc/self/cgroup"), '\n')) {
        const auto fields = split(line, ':'); // number:controllers:path, with no controllers in version 2
        if (fields.size() == 3 && fields[1].empty()) {
            free =
                std::min(free, memory_limit(root / "sys/fs/cgroup", fields[2], "memory.max").value_or(free));
        } else if (fields.size() == 3 && fields[1] == "memory") {
            free =
                std::min(free, memory_limit(root / "sys/fs/cgroup/memory", fields[2], "memory.limit_in_bytes")
                                   .value_or(free));
        }
    }
    return free;
}

} // namespace gpuwb
