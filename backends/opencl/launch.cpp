#include "backends/api/launch_workload.hpp"
#include "backends/opencl/context.hpp"
#include "sources.hpp"

namespace gpuwb::opencl {
namespace {

class Launch final : public LaunchWorkload {
public:
    Launch(Context& context, const LaunchSpec& spec)
        : LaunchWorkload(spec), context_(&context), kernel_(context.kernel(sources::launch, "store_token")),
          nothing_(context.kernel(sources::launch, "nothing")) {}

    [[nodiscard]] std::string method() const override {
        constexpr auto methods = std::to_array(
            {"clEnqueueNDRangeKernel and clFinish", "an empty kernel and clFinish",
             "clEnqueueNDRangeKernel, clFlush and clFinish", "a profiling queue with an event, and clFinish",
             "clFlush and a loop on the event's status", "clWaitForEvents"});
        return methods.at(static_cast<std::size_t>(style()));
    }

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
        const bool profiled = style() == LaunchStyle::profiled;
        const bool with_event =
            profiled || style() == LaunchStyle::spinning || style() == LaunchStyle::blocking;
        const cl::CommandQueue& queue = profiled ? context_->profiled_queue() : context_->plain_queue();
        const cl::Kernel& kernel = style() == LaunchStyle::empty ? nothing_ : kernel_;
        cl::Event event;
        const Stopwatch watch;
        check(queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1, nullptr, with_event ? &event : nullptr),
              "clEnqueueNDRangeKernel");
        if (style() == LaunchStyle::flushed || style() == LaunchStyle::spinning) {
            check(queue.flush(), "clFlush");
        }
        timing.enqueue_s = watch.seconds();
        wait(queue, event);
        timing.round_trip_s = watch.seconds();
        if (profiled) {
            timing.queued_s =
                seconds_between(event, CL_PROFILING_COMMAND_QUEUED, event, CL_PROFILING_COMMAND_SUBMIT);
            timing.submitted_s =
                seconds_between(event, CL_PROFILING_COMMAND_SUBMIT, event, CL_PROFILING_COMMAND_START);
        }
    }

    void wait(const cl::CommandQueue& queue, const cl::Event& event) const {
        if (style() == LaunchStyle::blocking) {
            check(event.wait(), "clWaitForEvents");
        } else if (style() == LaunchStyle::spinning) {
            cl_int status = CL_QUEUED; // it counts down to CL_COMPLETE, and an error is below that
            while (status > CL_COMPLETE) {
                check(event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &status), "clGetEventInfo");
            }
            check(status, "the kernel");
        } else {
            check(queue.finish(), "clFinish");
        }
    }

    void store(std::uint32_t token) override {
        set_arguments(kernel_, buffers_[bare_slot], token);
        check(context_->plain_queue().enqueueNDRangeKernel(kernel_, cl::NullRange, 1, 1),
              "clEnqueueNDRangeKernel");
        check(context_->plain_queue().finish(), "clFinish");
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
    cl::Kernel nothing_;
    std::array<cl::Buffer, 2> buffers_;
};

} // namespace

std::unique_ptr<Workload> make_launch(Context& context, const LaunchSpec& spec) {
    return std::make_unique<Launch>(context, spec);
}

} // namespace gpuwb::opencl
