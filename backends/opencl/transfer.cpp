#include "backends/api/host_buffer.hpp"
#include "backends/opencl/context.hpp"
#include "core/model/time.hpp"
#include "sources.hpp"

namespace gpuwb::opencl {
namespace {

/// OpenCL has no call that pins memory. Drivers pin an ALLOC_HOST_PTR buffer, and know its mapped address
/// when that is passed to a read or a write of another buffer.
std::shared_ptr<void> allocate_pinned(const Context& context, std::uint64_t bytes) {
    const cl::Buffer buffer = context.allocate(bytes, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR);
    const cl::CommandQueue queue = context.plain_queue();
    cl_int status = CL_SUCCESS;
    void* mapped = queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, nullptr,
                                          nullptr, &status);
    check(status, "clEnqueueMapBuffer");
    return {mapped, [buffer, queue](void* memory) {
                queue.enqueueUnmapMemObject(buffer, memory);
                queue.finish();
            }};
}

class LinkCopy final : public Workload {
public:
    LinkCopy(Context& context, const TransferSpec& spec)
        : context_(&context), upload_(spec.direction == Direction::upload),
          device_(context.allocate(spec.data.size())),
          host_(spec, [&](std::uint64_t bytes) { return allocate_pinned(context, bytes); }) {
        if (!upload_) {
            context.write(device_, host_.bytes());
        }
    }

    [[nodiscard]] std::string method() const override {
        return upload_ ? "blocking clEnqueueWriteBuffer and clFinish" : "blocking clEnqueueReadBuffer";
    }

    void take(std::span<Timing> samples, unsigned /*repeats*/) override {
        for (Timing& sample : samples) {
            const Stopwatch watch;
            if (upload_) {
                context_->write(device_, host_.bytes());
            } else {
                context_->read(device_, host_.bytes());
            }
            sample.round_trip_s = watch.seconds();
        }
    }

    void spoil_output() override {
        if (upload_) {
            context_->fill(device_, spoil_byte, output_bytes());
        } else {
            host_.spoil();
        }
    }

    std::uint64_t output_bytes() override { return host_.bytes().size(); }

    void read_output(std::span<std::byte> into) override {
        if (upload_) {
            context_->read(device_, into);
        } else {
            std::ranges::copy(host_.bytes(), into.begin());
        }
    }

private:
    Context* context_;
    bool upload_;
    cl::Buffer device_;
    HostBuffer host_;
};

class DeviceCopy final : public DeviceTimedWorkload {
public:
    DeviceCopy(Context& context, std::span<const std::byte> data)
        : DeviceTimedWorkload(context), source_(context.upload(data)) {
        allocate_output(data.size());
    }

    [[nodiscard]] std::string method() const override { return "clEnqueueCopyBuffer"; }

private:
    void enqueue(unsigned /*step*/, cl::Event* event) override {
        check(context().profiled_queue().enqueueCopyBuffer(source_, output(), 0, 0, output_bytes(), nullptr,
                                                           event),
              "clEnqueueCopyBuffer");
    }

    cl::Buffer source_;
};

class DeviceRead final : public DeviceTimedWorkload {
public:
    DeviceRead(Context& context, std::span<const std::byte> data) : DeviceTimedWorkload(context) {
        const cl_ulong vectors = pieces(data.size(), sizeof(cl_uint4));
        source_ = context.allocate(vectors * sizeof(cl_uint4));
        context.fill(source_, 0, vectors * sizeof(cl_uint4));
        context.write(source_, data);

        const std::uint64_t loads = context.is_cpu() ? 4096 : 8;
        kernel_ = context.kernel(sources::read, "sum_words", "-DLOADS=" + std::to_string(loads));
        group_size_ = context.group_size(kernel_, context.is_cpu() ? 1 : 256);
        groups_ = pieces(vectors, loads * group_size_);
        set_arguments(kernel_, source_, vectors, allocate_output(groups_ * sizeof(cl_uint)));
    }

    [[nodiscard]] std::string method() const override { return "the workbench's summing kernel"; }

private:
    void enqueue(unsigned /*step*/, cl::Event* event) override {
        context().launch(kernel_, groups_ * group_size_, group_size_, event);
    }

    cl::Buffer source_;
    cl::Kernel kernel_;
    std::size_t group_size_ = 0;
    std::size_t groups_ = 0;
};

} // namespace

std::unique_ptr<Workload> make_transfer(Context& context, const TransferSpec& spec) {
    if (spec.direction == Direction::read) {
        return std::make_unique<DeviceRead>(context, spec.data);
    }
    if (spec.direction == Direction::copy) {
        return std::make_unique<DeviceCopy>(context, spec.data);
    }
    return std::make_unique<LinkCopy>(context, spec);
}

} // namespace gpuwb::opencl
