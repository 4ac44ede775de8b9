#pragma once

#include "backends/cuda/tracer/cupti.hpp"
#include "backends/trace_log/writer.hpp"

#include <span>

namespace gpuwb::cuda::tracer {

/// Turns CUPTI's activity records into the log's. One thread at a time may use it.
class Translator {
public:
    Translator(const Cupti& cupti, trace_log::Writer& log);

    /// The ids of the calls that are traced.
    [[nodiscard]] std::vector<CUpti_CallbackId> traced_calls(CUpti_CallbackDomain domain) const;

    void translate(std::span<std::uint8_t> buffer);
    /// A buffer's last call waits for the next buffer. Call this once none is about to follow.
    void log_held_call();
    /// Leaves out the calls of the tracer's own thread. Any thread may call this.
    void ignore_thread(std::uint32_t thread) { ignored_thread_ = thread; }

private:
    struct Call {
        std::string name;
        OperationKind kind = OperationKind::launch;
        std::uint32_t number = 0; ///< Of its name in the log, once it has been made.
    };

    void add(const CUpti_Activity& activity);
    void add_call(const CUpti_ActivityAPI& call, CUpti_CallbackDomain domain);
    void add_overhead(const CUpti_ActivityOverhead& overhead);
    /// Gives the record these times of CUPTI's, and logs it.
    void log(trace_log::Record record, std::uint64_t start, std::uint64_t end);

    Cupti cupti_;
    trace_log::Writer* log_;
    std::map<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>, Call> calls_;
    std::atomic<std::uint32_t> ignored_thread_ = 0;
    std::uint64_t host_less_cupti_ns_ = 0;
    std::uint32_t failed_call_ = 0; ///< The correlation id of the last launch that failed.
    /// A driver's call, until it is known whether a call of the runtime's made it.
    std::optional<std::pair<trace_log::Record, std::uint32_t>> held_call_;
};

} // namespace gpuwb::cuda::tracer
