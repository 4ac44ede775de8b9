#include "backends/api/host_buffer.hpp"
#include "backends/opencl/context.hpp"
#include "core/model/time.hpp"
#include "sources.hpp"

namespace gpuwb::opencl {
namespace {

class Scramble final : public Workload {
public:
    Scramble(Context& context, const ScrambleSpec& spec)
        : context_(&context), words_(spec.words), kernel_(context.kernel(sources::scramble, "scramble")),
          group_size_(context.group_size(kernel_, 256)), device_(context.allocate(words_.size_bytes())),
          result_(std::as_bytes(words_), allocate_pages(words_.size_bytes())) {
        set_arguments(kernel_, device_, cl_ulong{words_.size()}, cl_uint{spec.rounds});
    }

    [[nodiscard]] std::string method() const override { return "upload, kernel and download"; }

    void take(std::span<Timing> samples, unsigned /*repeats*/) override {
        const cl::CommandQueue& queue = context_->plain_queue();
        const std::size_t items = pieces(words_.size(), group_size_) * group_size_;
        for (Timing& sample : samples) {
            const Stopwatch watch;
            check(queue.enqueueWriteBuffer(device_, CL_FALSE, 0, words_.size_bytes(), words_.data()),
                  "clEnqueueWriteBuffer");
            check(queue.enqueueNDRangeKernel(kernel_, cl::NullRange, items, group_size_),
                  "clEnqueueNDRangeKernel");
            context_->read(device_, result_.bytes());
            sample.round_trip_s = watch.seconds();
        }
    }

    void spoil_output() override { result_.spoil(); }
    std::uint64_t output_bytes() override { return result_.bytes().size(); }
    void read_output(std::span<std::byte> into) override { std::ranges::copy(result_.bytes(), into.begin()); }

private:
    Context* context_;
    std::span<const std::uint32_t> words_;
    cl::Kernel kernel_;
    std::size_t group_size_;
    cl::Buffer device_;
    HostBuffer result_;
};

} // namespace

std::unique_ptr<Workload> make_scramble(Context& context, const ScrambleSpec& spec) {
    return std::make_unique<Scramble>(context, spec);
}

} // namespace gpuwb::opencl
