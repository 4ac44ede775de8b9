#include "backends/opencl/context.hpp"
#include "core/model/time.hpp"
#include "sources.hpp"

namespace gpuwb::opencl {
namespace {

class Batch final : public Workload {
public:
    Batch(Context& context, const BatchSpec& spec)
        : context_(&context), depth_(spec.depth), kernel_(context.kernel(sources::launch, "add_one")),
          counter_(context.allocate(sizeof(cl_uint))) {
        if (spec.as_graph) {
            throw Unsupported("graphs are CUDA's; OpenCL has none");
        }
        context.fill(counter_, 0, sizeof(cl_uint));
        set_arguments(kernel_, counter_);
    }

    [[nodiscard]] std::string method() const override {
        return "clEnqueueNDRangeKernel calls and one clFinish";
    }

    void take(std::span<Timing> samples, unsigned /*repeats*/) override {
        const cl::CommandQueue& queue = context_->plain_queue();
        for (Timing& sample : samples) {
            const Stopwatch watch;
            for (std::uint32_t i = 0; i < depth_; ++i) {
                check(queue.enqueueNDRangeKernel(kernel_, cl::NullRange, 1, 1), "clEnqueueNDRangeKernel");
            }
            sample.enqueue_s = watch.seconds() / depth_;
            check(queue.finish(), "clFinish");
            sample.round_trip_s = watch.seconds() / depth_;
        }
    }

    void spoil_output() override { context_->fill(counter_, spoil_byte, output_bytes()); }
    std::uint64_t output_bytes() override { return sizeof(cl_uint); }
    void read_output(std::span<std::byte> into) override { context_->read(counter_, into); }

private:
    Context* context_;
    std::uint32_t depth_;
    cl::Kernel kernel_;
    cl::Buffer counter_;
};

} // namespace

std::unique_ptr<Workload> make_batch(Context& context, const BatchSpec& spec) {
    return std::make_unique<Batch>(context, spec);
}

} // namespace gpuwb::opencl
