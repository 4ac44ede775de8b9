#include "backends/opencl/context.hpp"
#include "sources.hpp"

namespace gpuwb::opencl {

bool Context::enqueue_probe(const cl::CommandQueue& queue, std::uint64_t length_ns) {
    if (can_probe_ && probe_() == nullptr) {
        try {
            probed_ = allocate(sizeof(Probe));
            probe_ = kernel(sources::probe, "probe");
        } catch (const std::runtime_error&) {
            can_probe_ = false; // inline PTX is no promised feature, and its loss must not fail a point
        }
    }
    if (can_probe_) {
        set_arguments(probe_, probed_, cl_ulong{length_ns}, cl_ulong{Probe::least_slice_ns},
                      cl_uint{Probe::most_polls});
        check(queue.enqueueNDRangeKernel(probe_, cl::NullRange, 1, 1), "clEnqueueNDRangeKernel");
    }
    return can_probe_;
}

std::optional<Probe> Context::probe(std::uint64_t length_ns) {
    if (!enqueue_probe(plain_queue_, length_ns)) {
        return std::nullopt;
    }
    Probe seen;
    read(probed_, std::as_writable_bytes(std::span(&seen, 1)));
    return seen;
}

void Context::hold_queue(std::uint64_t length_ns) {
    enqueue_probe(profiled_queue_, length_ns);
}

} // namespace gpuwb::opencl
