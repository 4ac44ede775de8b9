#pragma once

#include "backends/trace_log/records.hpp"

#include <mutex>
#include <random>
#include <span>
#include <unordered_map>

namespace gpuwb::trace_log {

/// A launch that was passed on with no request for its times.
struct UntimedLaunch {
    std::size_t key = 0;
    Record work; ///< Until it is placed, its times are those of its call.
};

/// Asking NVIDIA's OpenCL driver for a kernel's times takes a launch from 4 µs to 12. So in a stream of
/// launches that have always been short, only a few are timed, and the others are placed between those.
///
/// A key stands for one kernel at one size in one in-order queue. Any thread may call.
class LaunchSampler {
public:
    /// Call it for every launch.
    bool may_go_untimed(std::size_t key, std::uint64_t now_ns);
    void note_timed(std::size_t key, std::uint64_t length_ns);

    /// Gives the launches their likely times on the device. It was busy until `busy_until_ns` with earlier
    /// work. What followed them could have begun at `ready_ns`, and did begin at `begun_ns`: if that is much
    /// later, they were not short after all, and share the delay.
    void place(std::span<UntimedLaunch> launches, std::uint64_t busy_until_ns, std::uint64_t ready_ns,
               std::uint64_t begun_ns);

private:
    struct History {
        std::uint64_t length_ns = 0;
        std::uint64_t trust = 0; ///< Each short run adds 1, and a long one takes away by its length.
    };

    std::mutex mutex_;
    std::unordered_map<std::size_t, History> histories_;
    std::uint64_t last_launch_ns_ = 0;
    std::minstd_rand random_; ///< A fixed stride could keep in step with the program's loop.
};

} // namespace gpuwb::trace_log
