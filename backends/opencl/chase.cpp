#include "backends/opencl/context.hpp"
#include "sources.hpp"

namespace gpuwb::opencl {
namespace {

class Chase final : public Workload {
public:
    Chase(Context& context, const ChaseSpec& spec)
        : context_(&context), spec_(spec), kernel_(context.kernel(sources::chase, "chase")),
          words_(context.upload(std::as_bytes(spec.words))), index_(context.allocate(sizeof(cl_uint))),
          reached_(context.allocate(sizeof(cl_uint))) {
        context.fill(index_, 0, sizeof(cl_uint));
    }

    [[nodiscard]] std::string method() const override { return "one work-item following a chain of indices"; }

    void take(std::span<Timing> samples, unsigned /*repeats*/) override {
        for (Timing& sample : samples) {
            const double lead_s = walk(spec_.lead_steps);
            sample.device_s = (walk(spec_.lead_steps + spec_.steps) - lead_s) / spec_.steps;
        }
    }

    void spoil_output() override { context_->fill(reached_, spoil_byte, output_bytes()); }
    std::uint64_t output_bytes() override { return sizeof(cl_uint); }
    void read_output(std::span<std::byte> into) override { context_->read(reached_, into); }

private:
    double walk(cl_uint steps) {
        set_arguments(kernel_, words_, steps, index_, reached_);
        cl::Event event;
        context_->launch(kernel_, 1, 1, &event);
        return context_->elapsed_s(event, event);
    }

    Context* context_;
    ChaseSpec spec_;
    cl::Kernel kernel_;
    cl::Buffer words_;
    cl::Buffer index_;
    cl::Buffer reached_;
};

} // namespace

std::unique_ptr<Workload> make_chase(Context& context, const ChaseSpec& spec) {
    return std::make_unique<Chase>(context, spec);
}

} // namespace gpuwb::opencl
