#include "backends/opencl/context.hpp"
#include "sources.hpp"

namespace gpuwb::opencl {
namespace {

/// The data in whole vectors, padded with zeros.
cl::Buffer upload_vectors(const Context& context, std::span<const std::byte> data) {
    const std::uint64_t bytes = pieces(data.size(), sizeof(cl_uint4)) * sizeof(cl_uint4);
    cl::Buffer buffer = context.allocate(bytes);
    context.fill(buffer, 0, bytes);
    context.write(buffer, data);
    return buffer;
}

/// A write, a copy or a triad, with a vector for each work-item.
class VectorKernel final : public DeviceTimedWorkload {
public:
    VectorKernel(Context& context, const TransferSpec& spec)
        : DeviceTimedWorkload(context), direction_(spec.direction),
          kernel_(context.kernel(sources::transfer, std::string(name_of(direction_)).c_str())),
          group_size_(context.group_size(kernel_, 256)),
          vectors_(pieces(spec.data.size(), sizeof(cl_uint4))) {
        const cl::Buffer& to =
            allocate_output(spec.data.size(), vectors_ * sizeof(cl_uint4) - spec.data.size());
        if (direction_ == Direction::write) {
            set_arguments(kernel_, to, vectors_, cl_uint{write_factor});
            return;
        }
        b_ = upload_vectors(context, spec.data);
        if (direction_ == Direction::copy) {
            set_arguments(kernel_, to, vectors_, b_);
            return;
        }
        c_ = upload_vectors(context, spec.data);
        set_arguments(kernel_, to, vectors_, b_, c_);
    }

    [[nodiscard]] std::string method() const override { return transfer_kernel_method(direction_); }

private:
    void enqueue(unsigned /*step*/, cl::Event* event) override {
        context().launch(kernel_, pieces(vectors_, group_size_) * group_size_, group_size_, event);
    }

    Direction direction_;
    cl::Kernel kernel_;
    std::size_t group_size_;
    cl_ulong vectors_;
    cl::Buffer b_;
    cl::Buffer c_;
};

class DeviceCopy final : public DeviceTimedWorkload {
public:
    DeviceCopy(Context& context, std::span<const std::byte> data)
        : DeviceTimedWorkload(context), source_(context.upload(data)), held_back_(context.has_counters()) {
        allocate_output(data.size());
    }

    [[nodiscard]] std::string method() const override { return "clEnqueueCopyBuffer"; }
    /// On NVIDIA's driver, each queued copy after the eighth takes longer, by a time that follows the host.
    [[nodiscard]] unsigned most_repeats() const override { return held_back_ ? 8 : Workload::most_repeats(); }

private:
    void enqueue(unsigned /*step*/, cl::Event* event) override {
        check(context().profiled_queue().enqueueCopyBuffer(source_, output(), 0, 0, output_bytes(), nullptr,
                                                           event),
              "clEnqueueCopyBuffer");
    }

    cl::Buffer source_;
    bool held_back_;
};

class DeviceRead final : public DeviceTimedWorkload {
public:
    DeviceRead(Context& context, const TransferSpec& spec)
        : DeviceTimedWorkload(context), passes_(spec.passes) {
        const cl_ulong vectors = pieces(spec.data.size(), sizeof(cl_uint4));
        source_ = upload_vectors(context, spec.data);

        const std::uint64_t loads = context.is_cpu() ? 4096 : 8;
        kernel_ = context.kernel(sources::read, "sum_words", "-DLOADS=" + std::to_string(loads));
        group_size_ = context.group_size(kernel_, context.is_cpu() ? 1 : 256);
        groups_ = pieces(vectors, loads * group_size_);
        set_arguments(kernel_, source_, vectors, allocate_output(passes_ * groups_ * sizeof(cl_uint)));
    }

    [[nodiscard]] std::string method() const override { return transfer_kernel_method(Direction::read); }

private:
    void enqueue(unsigned /*step*/, cl::Event* event) override {
        context().launch(kernel_, {groups_ * group_size_, passes_}, {group_size_, 1}, event);
    }

    cl::Buffer source_;
    cl::Kernel kernel_;
    std::size_t group_size_ = 0;
    std::size_t groups_ = 0; ///< In each pass.
    std::size_t passes_;
};

} // namespace

std::unique_ptr<Workload> make_device_transfer(Context& context, const TransferSpec& spec) {
    if (spec.direction == Direction::read) {
        return std::make_unique<DeviceRead>(context, spec);
    }
    if (spec.direction == Direction::copy && !spec.by_kernel) {
        return std::make_unique<DeviceCopy>(context, spec.data);
    }
    return std::make_unique<VectorKernel>(context, spec);
}

} // namespace gpuwb::opencl
