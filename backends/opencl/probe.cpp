#include "backends/opencl/context.hpp"
#include "sources.hpp"

namespace gpuwb::opencl {

bool Context::has_counters() {
    if (can_probe_ && probe_() == nullptr) {
        try {
            probed_ = allocate(sizeof(Probe));
            probe_ = kernel(sources::probe, "probe");
            shuffle_ = kernel(sources::probe, "shuffle");
            constexpr std::size_t items_per_unit = 8192; // four times what one holds
            shuffle_group_ = group_size(shuffle_, 256);
            shuffle_groups_ =
                device_.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>() * (items_per_unit / shuffle_group_);
        } catch (const std::runtime_error&) {
            can_probe_ = false; // inline PTX is no promised feature, and its loss must not fail a point
        }
    }
    return can_probe_;
}

void Context::enqueue_probe(const cl::CommandQueue& queue, std::uint64_t length_ns) {
    set_arguments(probe_, probed_, cl_ulong{length_ns}, cl_ulong{Probe::least_slice_ns},
                  cl_uint{Probe::most_polls});
    check(queue.enqueueNDRangeKernel(probe_, cl::NullRange, 1, 1), "clEnqueueNDRangeKernel");
}

std::optional<Probe> Context::probe(std::uint64_t length_ns) {
    if (!has_counters()) {
        return std::nullopt;
    }
    enqueue_probe(plain_queue_, length_ns);
    Probe seen;
    read(probed_, std::as_writable_bytes(std::span(&seen, 1)));
    return seen;
}

void Context::hold_queue(std::uint64_t length_ns) {
    if (has_counters()) {
        enqueue_probe(profiled_queue_, length_ns);
    }
}

void Context::shuffle_block_order() {
    if (!has_counters()) {
        return;
    }
    set_arguments(shuffle_, ++shuffles_);
    launch(shuffle_, shuffle_groups_ * shuffle_group_, shuffle_group_, nullptr);
}

} // namespace gpuwb::opencl
