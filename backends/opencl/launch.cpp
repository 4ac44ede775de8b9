#include "backends/api/launch_workload.hpp"
#include "backends/opencl/context.hpp"
#include "sources.hpp"

namespace gpuwb::opencl {
namespace {

class Launch final : public LaunchWorkload {
public:
    Launch(Context& context, const LaunchSpec& spec)
        : LaunchWorkload(spec), context_(&context), kernel_(context.kernel(sources::launch, "store_token")) {}

    [[nodiscard]] std::string method() const override { return "clEnqueueNDRangeKernel and clFinish"; }

    void spoil_output() override {
        for (const cl::Buffer& buffer : buffers_) {
            context_->fill(buffer, spoil_byte, token_bytes);
        }
    }

private:
    void renew_buffer(std::size_t slot, std::uint64_t bytes) override {
        buffers_.at(slot) = cl::Buffer();
        buffers_.at(slot) = context_->allocate(bytes);
    }

    void launch_bare(std::uint32_t token, Timing& timing) override {
        set_arguments(kernel_, buffers_[bare_slot], token);
        const cl::CommandQueue& queue = context_->plain_queue();
        const Stopwatch watch;
        check(queue.enqueueNDRangeKernel(kernel_, cl::NullRange, 1, 1), "clEnqueueNDRangeKernel");
        timing.enqueue_s = watch.seconds();
        check(queue.finish(), "clFinish");
        timing.round_trip_s = watch.seconds();
    }

    double launch_timed(std::uint32_t token) override {
        set_arguments(kernel_, buffers_[timed_slot], token);
        cl::Event event;
        context_->launch(kernel_, 1, 1, &event);
        return context_->elapsed_s(event, event);
    }

    void read_token(std::size_t slot, std::span<std::byte> into) override {
        context_->read(buffers_.at(slot), into);
    }

    Context* context_;
    cl::Kernel kernel_;
    std::array<cl::Buffer, 2> buffers_;
};

} // namespace

std::unique_ptr<Workload> make_launch(Context& context, const LaunchSpec& spec) {
    return std::make_unique<Launch>(context, spec);
}

} // namespace gpuwb::opencl
