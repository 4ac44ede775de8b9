#pragma once

#include "backends/opencl/tracer/tracer.hpp"

namespace gpuwb::opencl::tracer {

/// What a command will do on its device.
struct Work {
    OperationKind kind = OperationKind::kernel;
    std::size_t bytes = 0;
    cl_mem buffer = nullptr;            ///< That it writes or reads.
    const void* host_address = nullptr; ///< Of an upload or a download.
    cl_kernel kernel = nullptr;
    const char* name = nullptr;   ///< For a copy whose size is not known, such as a mapping.
    std::size_t sampling_key = 0; ///< Of a launch; see LaunchSampler.
};

/// One of the program's calls, from the hook's start to its end. All in it but the driver's call counts as
/// the tracer's own cost.
template <auto Member>
class TracedCall {
public:
    TracedCall(Tracer& owner, const Driver& beneath, std::uint32_t name)
        : tracer(owner), driver(beneath), record_{.name = name, .lane = trace_log::this_thread_id()} {}
    TracedCall(const TracedCall&) = delete;
    TracedCall& operator=(const TracedCall&) = delete;

    ~TracedCall() {
        if (record_.end_ns == 0) {
            return;
        }
        tracer.guarded([&] {
            if (record_.kind == OperationKind::launch) {
                tracer.completions.collect_now_and_then(record_.end_ns);
            } else {
                tracer.completions.collect();
            }
            const std::uint64_t own_ns =
                trace_log::now_ns() - record_.end_ns + record_.begin_ns - entered_ns_;
            record_.tracer_ns = static_cast<std::uint32_t>(std::min<std::uint64_t>(own_ns, UINT32_MAX));
            tracer.log.add(record_);
        });
    }

    /// Calls the driver, and logs nothing.
    auto pass_on(auto... arguments) const { return (driver.*Member)(arguments...); }

    /// Calls the driver, and logs the call as of this kind.
    auto timed(OperationKind kind, auto... arguments) {
        struct Stamp {
            std::uint64_t* end_ns;
            ~Stamp() { *end_ns = trace_log::now_ns(); }
        };
        record_.kind = kind;
        record_.begin_ns = trace_log::now_ns();
        const Stamp stamp{&record_.end_ns};
        return pass_on(arguments...);
    }

    /// As `timed`, for a call that enqueues `work` and can give an event.
    auto enqueue(const Work& work, cl_command_queue queue, auto... arguments) {
        cl_event event = nullptr;
        cl_event* wanted = nullptr;
        const bool needs_event = work.kernel == nullptr ||
                                 !tracer.completions.sampler().may_go_untimed(work.sampling_key, entered_ns_);
        const auto with_our_event = [&]<class Argument>(Argument argument) {
            if constexpr (std::is_same_v<Argument, cl_event*>) {
                wanted = argument;
                return needs_event || wanted != nullptr ? &event : nullptr;
            } else {
                return argument;
            }
        };
        const bool copies = is_copy(work.kind);
        const auto result =
            timed(copies ? OperationKind::copy : OperationKind::launch, queue, with_our_event(arguments)...);
        if (event != nullptr && wanted != nullptr) {
            *wanted = event;
        }
        if ((event != nullptr || !needs_event) && succeeded(result)) {
            if (event != nullptr && wanted != nullptr) {
                driver.clRetainEvent(event);
            }
            tracer.guarded([&] { follow(work, tracer.objects.queue_of(driver, queue), event); });
        } else if (work.kind == OperationKind::kernel && !succeeded(result)) {
            tracer.log.add({.type = trace_log::RecordType::refused_launch});
        }
        return result;
    }

    /// After a timed call that has waited for all of the queue's work.
    void note_finished(cl_command_queue handle) {
        if (const Queue queue = tracer.objects.queue_of(driver, handle); queue.samples_launches) {
            trace_log::Record wait = record_;
            wait.lane = queue.number;
            tracer.completions.add({.work = wait});
        }
    }

    Tracer& tracer;
    const Driver& driver;

private:
    static bool succeeded(cl_int error) { return error == CL_SUCCESS; }
    static bool succeeded(const void* mapped) { return mapped != nullptr; }

    void follow(const Work& work, const Queue& queue, cl_event event) {
        Objects& objects = tracer.objects;
        const Launch launch = work.kernel != nullptr
                                  ? objects.launch_of(driver, work.kernel)
                                  : Launch{work.name != nullptr ? tracer.log.number_of(work.name) : 0,
                                           objects.first_use(work.buffer)};
        record_.new_buffer = launch.new_buffer;
        tracer.completions.add(
            {&driver, event,
             trace_log::Record{.begin_ns = record_.begin_ns,
                               .end_ns = record_.end_ns,
                               .amount = work.bytes,
                               .name = launch.name,
                               .lane = queue.number,
                               .device = queue.device,
                               .kind = work.kind,
                               .memory = work.host_address != nullptr
                                             ? objects.memory_at(work.host_address, queue)
                                             : CopyMemory::none,
                               .new_buffer = launch.new_buffer},
             launch.new_buffer && queue.on_cpu ? std::optional(trace_log::process_cpu_times()) : std::nullopt,
             work.kernel != nullptr && queue.samples_launches ? std::optional(work.sampling_key)
                                                              : std::nullopt});
    }

    std::uint64_t entered_ns_ = trace_log::now_ns();
    trace_log::Record record_;
};

} // namespace gpuwb::opencl::tracer
