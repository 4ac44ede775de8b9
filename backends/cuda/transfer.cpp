#include "backends/api/host_buffer.hpp"
#include "backends/cuda/kernels.hpp"
#include "backends/cuda/workloads.hpp"
#include "core/model/time.hpp"

namespace gpuwb::cuda {
namespace {

class LinkCopy final : public Workload {
public:
    LinkCopy(Stream& stream, const TransferSpec& spec)
        : stream_(&stream), upload_(spec.direction == Direction::upload), device_(allocate(spec.data.size())),
          host_(spec, allocate_pinned) {
        if (!upload_) {
            stream.copy(device_.get(), host_.bytes().data(), host_.bytes().size());
        }
    }

    [[nodiscard]] std::string method() const override { return "cudaMemcpyAsync and cudaStreamSynchronize"; }

    void take(std::span<Timing> samples, unsigned /*repeats*/) override {
        const void* source = upload_ ? host_.bytes().data() : device_.get();
        for (Timing& sample : samples) {
            const Stopwatch watch;
            stream_->copy(destination(), source, host_.bytes().size());
            sample.round_trip_s = watch.seconds();
        }
    }

    void spoil_output() override {
        if (upload_) {
            stream_->fill(device_.get(), spoil_byte, host_.bytes().size());
        } else {
            host_.spoil();
        }
    }

    std::uint64_t output_bytes() override { return host_.bytes().size(); }
    void read_output(std::span<std::byte> into) override {
        stream_->copy(into.data(), destination(), into.size());
    }

private:
    void* destination() { return upload_ ? device_.get() : host_.bytes().data(); }

    Stream* stream_;
    bool upload_;
    DeviceMemory device_;
    HostBuffer host_;
};

class DeviceCopy final : public DeviceTimedWorkload {
public:
    DeviceCopy(Stream& stream, std::span<const std::byte> data)
        : DeviceTimedWorkload(stream), source_(stream.upload(data)) {
        allocate_output(data.size());
    }

    [[nodiscard]] std::string method() const override { return "cudaMemcpyAsync within the device"; }

private:
    void enqueue() override {
        check(cudaMemcpyAsync(output(), source_.get(), output_bytes(), cudaMemcpyDeviceToDevice,
                              stream().get()),
              "cudaMemcpyAsync");
    }

    DeviceMemory source_;
};

class DeviceRead final : public DeviceTimedWorkload {
public:
    DeviceRead(Stream& stream, std::span<const std::byte> data)
        : DeviceTimedWorkload(stream), vectors_((data.size() + read_vector_bytes - 1) / read_vector_bytes),
          source_(allocate(vectors_ * read_vector_bytes)) {
        stream.fill(source_.get(), 0, vectors_ * read_vector_bytes);
        stream.copy(source_.get(), data.data(), data.size());
        allocate_output(read_blocks(vectors_) * sizeof(std::uint32_t));
    }

    [[nodiscard]] std::string method() const override { return "the workbench's summing kernel"; }

private:
    void enqueue() override {
        check(launch_read(stream().get(), source_.get(), vectors_, static_cast<std::uint32_t*>(output())),
              "launching read");
    }

    std::uint64_t vectors_;
    DeviceMemory source_;
};

} // namespace

std::unique_ptr<Workload> make_transfer(Stream& stream, const TransferSpec& spec) {
    if (spec.direction == Direction::read) {
        return std::make_unique<DeviceRead>(stream, spec.data);
    }
    if (spec.direction == Direction::copy) {
        return std::make_unique<DeviceCopy>(stream, spec.data);
    }
    return std::make_unique<LinkCopy>(stream, spec);
}

} // namespace gpuwb::cuda
