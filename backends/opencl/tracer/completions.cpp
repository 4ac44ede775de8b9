#include "backends/opencl/tracer/completions.hpp"

namespace gpuwb::opencl::tracer {
namespace {

/// Beyond this, a queue's oldest command is taken to be stuck, and is given up.
constexpr std::size_t most_in_a_queue = 1'000'000;

} // namespace

void Completions::add(const Command& command) {
    const std::scoped_lock lock(new_mutex_);
    new_.push_back(command);
    // Sound programs often end on an unmapping or a write that they never ask about.
    if (command.work.kind == OperationKind::kernel && command.event != nullptr &&
        kernels_outstanding_++ == 0) {
        log_->note_outstanding_work(command.work.begin_ns);
    }
}

void Completions::collect_now_and_then(std::uint64_t now_ns) {
    if (now_ns > collected_ns_ + 1'000'000) {
        collected_ns_ = now_ns;
        collect();
    }
}

void Completions::collect() {
    const std::unique_lock collecting(collecting_, std::try_to_lock);
    if (!collecting) {
        return;
    }
    if (const std::scoped_lock lock(new_mutex_); !new_.empty()) {
        for (const Command& command : new_) {
            by_queue_[command.work.lane].commands.push_back(command);
        }
        new_.clear();
    }
    std::size_t kernels = 0;
    for (auto& [number, queue] : by_queue_) {
        kernels += collect_from(queue);
    }
    if (kernels > 0) {
        const std::scoped_lock lock(new_mutex_);
        kernels_outstanding_ -= kernels;
        if (kernels_outstanding_ == 0) {
            log_->note_all_work_logged();
        }
    }
}

std::size_t Completions::collect_from(QueuedWork& queue) {
    std::size_t kernels = 0;
    for (; !queue.commands.empty(); queue.commands.pop_front()) {
        const Command& oldest = queue.commands.front();
        if (oldest.work.kind == OperationKind::wait) {
            log_untimed(queue, oldest.work.begin_ns, oldest.work.end_ns);
            continue;
        }
        if (oldest.event == nullptr) {
            queue.untimed.push_back({oldest.sampling_key.value_or(0), oldest.work});
            continue;
        }
        if (!log_if_done(oldest, queue)) {
            if (queue.commands.size() <= most_in_a_queue) {
                break;
            }
            log_->count_lost(1);
        }
        oldest.driver->clReleaseEvent(oldest.event);
        kernels += oldest.work.kind == OperationKind::kernel ? 1 : 0;
    }
    return kernels;
}

void Completions::log_untimed(QueuedWork& queue, std::uint64_t ready_ns, std::uint64_t begun_ns) {
    sampler_.place(queue.untimed, queue.busy_until_ns, ready_ns, begun_ns);
    for (const trace_log::UntimedLaunch& launch : queue.untimed) {
        log_->add(launch.work);
    }
    queue.untimed.clear();
}

bool Completions::log_if_done(const Command& command, QueuedWork& queue) {
    const Driver& driver = *command.driver;
    cl_int status = CL_INVALID_EVENT;
    driver.clGetEventInfo(command.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    if (status != CL_COMPLETE) {
        return status < 0; // it failed, and did no work
    }
    const auto stamp = [&](cl_profiling_info which) {
        cl_ulong time_ns = 0;
        driver.clGetEventProfilingInfo(command.event, which, sizeof time_ns, &time_ns, nullptr);
        return time_ns;
    };
    const trace_log::Record work =
        log_work(command, stamp(CL_PROFILING_COMMAND_QUEUED), stamp(CL_PROFILING_COMMAND_START),
                 stamp(CL_PROFILING_COMMAND_END));
    log_untimed(queue, command.work.end_ns, work.begin_ns);
    queue.busy_until_ns = work.end_ns;
    if (command.sampling_key && work.end_ns > work.begin_ns) {
        sampler_.note_timed(*command.sampling_key, work.end_ns - work.begin_ns);
    }
    return true;
}

trace_log::Record Completions::log_work(const Command& command, cl_ulong queued_ns, cl_ulong start_ns,
                                        cl_ulong end_ns) {
    trace_log::Record work = command.work;
    const std::uint64_t now_ns = trace_log::now_ns();
    // Some drivers give 0, 1, 2 and 3 for every command, and some give stamps out of order.
    constexpr cl_ulong least_real_ns = 1000;
    if (start_ns < least_real_ns || end_ns < start_ns ||
        end_ns - start_ns > 2 * (now_ns - work.begin_ns) + 1'000'000) {
        if (work.kind == OperationKind::kernel) {
            log_->add_gap(TraceGapKind::broken_timer, 1);
        }
        work.begin_ns = work.end_ns;
        log_->add(work);
        return work;
    }
    // The command was queued during its call, and has ended by now. That ties the device's clock to the
    // host's. The offset moves only when it must, so that the commands keep their distances.
    const auto less = [](std::uint64_t a, std::uint64_t b) { return static_cast<std::int64_t>(a - b); };
    queued_ns = queued_ns < least_real_ns || queued_ns > start_ns ? start_ns : queued_ns;
    const std::int64_t least = less(work.begin_ns, queued_ns);
    std::int64_t& offset = host_less_device_ns_.try_emplace(work.device, least).first->second;
    offset = std::max(least, std::min({offset, less(work.end_ns, queued_ns), less(now_ns, end_ns)}));
    work.begin_ns = start_ns + offset;
    work.end_ns = end_ns + offset;

    if (command.cpu_times) {
        // The system counts in ticks, so the share is taken over the last few such commands.
        const trace_log::CpuTimes now = trace_log::process_cpu_times();
        auto& [user_s, system_s] = during_first_uses_;
        user_s = 0.9 * user_s + now.user_s - command.cpu_times->user_s;
        system_s = 0.9 * system_s + now.system_s - command.cpu_times->system_s;
        const double share = system_s > 0 ? system_s / (user_s + system_s) : 0;
        const std::uint64_t begin_ns = work.begin_ns;
        work.begin_ns += static_cast<std::uint64_t>(share * static_cast<double>(end_ns - start_ns));
        log_->add({begin_ns, work.begin_ns, 0, 0, 0, 0, 0, trace_log::RecordType::first_touch});
    }
    log_->add(work);
    return work;
}

} // namespace gpuwb::opencl::tracer
