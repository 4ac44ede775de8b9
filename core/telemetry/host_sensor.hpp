#pragma once

#include "core/model/telemetry.hpp"
#include "core/telemetry/proc_files.hpp"

#include <map>

namespace gpuwb {

/// Whose CPU time is not background load.
struct OwnWork {
    std::vector<std::uint64_t> processes; ///< The measuring process comes first.
    std::uint64_t timing_thread = 0;

    /// The calling thread, its process, and the window or terminal program that started it.
    static OwnWork of_this_thread();
};

/// Other programs' use of the CPUs that we may run on.
class HostSensor {
public:
    /// `root` holds proc: "/" but in tests.
    HostSensor(const std::filesystem::path& root, OwnWork own, double now_s);

    /// The averages since the last call, or nothing if the system keeps no account.
    std::optional<HostSample> read(double now_s);

private:
    struct Counters {
        double time_s = 0;
        std::optional<proc::CpuTimes> cpu;
        std::uint64_t own_ticks = 0;
        std::optional<std::uint64_t> waited_ns;
    };

    [[nodiscard]] Counters read_counters(double now_s) const;
    std::vector<ProgramLoad> busiest_programs(double now_s);

    std::filesystem::path proc_;
    OwnWork own_;
    std::string allowed_cpus_;
    Counters last_;
    double scanned_s_ = 0;
    std::map<std::uint64_t, std::uint64_t> scanned_ticks_; ///< By process; empty while the host is quiet.
};

} // namespace gpuwb
