#include "backends/opencl/context.hpp"
#include "sources.hpp"

namespace gpuwb::opencl {

Prober::Prober(Context& context)
    : context_(&context), usable_(has_extension(context.device(), "cl_nv_device_attribute_query")) {}

std::optional<Probe> Prober::run(std::uint64_t length_ns) {
    if (usable_ && kernel_() == nullptr) {
        try {
            words_ = context_->allocate(sizeof(Probe));
            kernel_ = context_->kernel(sources::probe, "probe");
        } catch (const std::runtime_error&) {
            usable_ = false; // inline PTX is no promised feature, and its loss must not fail a point
        }
    }
    if (!usable_) {
        return std::nullopt;
    }
    set_arguments(kernel_, words_, cl_ulong{length_ns}, cl_ulong{Probe::least_slice_ns},
                  cl_uint{Probe::most_polls});
    check(context_->plain_queue().enqueueNDRangeKernel(kernel_, cl::NullRange, 1, 1),
          "clEnqueueNDRangeKernel");
    Probe probe;
    context_->read(words_, std::as_writable_bytes(std::span(&probe, 1)));
    return probe;
}

} // namespace gpuwb::opencl
