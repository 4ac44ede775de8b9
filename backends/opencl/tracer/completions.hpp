#pragma once

#include "backends/opencl/tracer/objects.hpp"
#include "backends/trace_log/launch_sampler.hpp"

#include <deque>

namespace gpuwb::opencl::tracer {

/// A command that the program has enqueued. The tracer holds a reference to its event.
struct Command {
    const Driver* driver = nullptr;
    cl_event event = nullptr; ///< Null for an untimed launch, and for a clFinish that has returned.
    trace_log::Record work;   ///< Its times are still those of the call that enqueued it.
    /// For a CPU's first use of a buffer, whose page faults would pass for the kernel's work.
    std::optional<trace_log::CpuTimes> cpu_times;
    std::optional<std::size_t> sampling_key; ///< For a launch of which the LaunchSampler should know.
};

/// Logs commands once they have run. It looks for them from within the program's own calls: a thread or an
/// event callback would change how some drivers wait.
class Completions {
public:
    explicit Completions(trace_log::Writer& log) : log_(&log) {}

    void add(const Command& command);
    /// Never waits, for a driver or for another thread that is collecting.
    void collect();
    /// As `collect`, but once a millisecond at most.
    void collect_now_and_then(std::uint64_t now_ns);

    [[nodiscard]] trace_log::LaunchSampler& sampler() { return sampler_; }

private:
    struct QueuedWork {
        std::deque<Command> commands;
        std::vector<trace_log::UntimedLaunch> untimed; ///< They came before those commands.
        std::uint64_t busy_until_ns = 0;
    };

    /// Gives the number of timed kernels that have ended.
    std::size_t collect_from(QueuedWork& queue);
    /// False if it has yet to run.
    bool log_if_done(const Command& command, QueuedWork& queue);
    /// Gives the record, with its times on the host's clock.
    trace_log::Record log_work(const Command& command, cl_ulong queued_ns, cl_ulong start_ns,
                               cl_ulong end_ns);
    /// The times are those of what followed them; see LaunchSampler::place.
    void log_untimed(QueuedWork& queue, std::uint64_t ready_ns, std::uint64_t begun_ns);

    trace_log::Writer* log_;
    trace_log::LaunchSampler sampler_;
    std::atomic<std::uint64_t> collected_ns_ = 0;
    std::mutex new_mutex_; ///< Guards these two.
    std::vector<Command> new_;
    std::size_t kernels_outstanding_ = 0;

    std::mutex collecting_; ///< Guards what follows.
    std::map<std::uint32_t, QueuedWork> by_queue_;
    std::map<std::uint16_t, std::int64_t> host_less_device_ns_;
    trace_log::CpuTimes during_first_uses_;
};

} // namespace gpuwb::opencl::tracer
