#include "backends/opencl/context.hpp"
#include "core/model/time.hpp"

namespace gpuwb::opencl {
namespace {

/// A buffer belongs to a context and not to a device, and the driver moves it to wherever it is used. So both
/// devices share a context here, and each buffer is written by one of them only.
class PeerCopy final : public Workload {
public:
    PeerCopy(const cl::Device& from, const cl::Device& to, const PeerSpec& spec) : bytes_(spec.data.size()) {
        cl_int status = CL_SUCCESS;
        context_ = cl::Context(from() == to() ? std::vector{from} : std::vector{from, to}, nullptr, nullptr,
                               nullptr, &status);
        if (status == CL_INVALID_DEVICE || status == CL_INVALID_PLATFORM || status == CL_INVALID_VALUE) {
            throw Unsupported("the driver does not take both devices into one context");
        }
        check(status, "clCreateContext");
        near_ = cl::CommandQueue(context_, from, 0, &status);
        check(status, "clCreateCommandQueue");
        far_ = cl::CommandQueue(context_, to, 0, &status);
        check(status, "clCreateCommandQueue");
        original_ = allocate(CL_MEM_READ_WRITE);
        destination_ = allocate(CL_MEM_READ_WRITE);
        carrier_ =
            allocate(spec.through_host ? CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR : CL_MEM_READ_WRITE);
        write(near_, original_, spec.data.data());
        staging_ = spec.through_host ? map(near_, carrier_, CL_MAP_READ | CL_MAP_WRITE, bytes_) : nullptr;
    }
    PeerCopy(const PeerCopy&) = delete;
    PeerCopy& operator=(const PeerCopy&) = delete;
    ~PeerCopy() override {
        if (staging_ != nullptr) {
            near_.enqueueUnmapMemObject(carrier_, staging_);
            near_.finish();
        }
    }

    [[nodiscard]] std::string method() const override {
        return staging_ != nullptr
                   ? "a read into pinned memory, and then a write from it"
                   : "clEnqueueCopyBuffer on the other device, by a way that the driver chooses";
    }

    void take(std::span<Timing> samples, unsigned /*repeats*/) override {
        for (Timing& sample : samples) {
            if (staging_ == nullptr) {
                copy(near_, original_, carrier_); // or the other device would use its copy from the last time
            }
            const Stopwatch watch;
            if (staging_ != nullptr) {
                check(near_.enqueueReadBuffer(original_, CL_TRUE, 0, bytes_, staging_),
                      "clEnqueueReadBuffer");
                write(far_, destination_, staging_);
            } else {
                copy(far_, carrier_, destination_);
            }
            sample.round_trip_s = watch.seconds();
        }
    }

    void spoil_output() override {
        const std::vector<unsigned char> spoiled(bytes_, spoil_byte);
        write(far_, destination_, spoiled.data());
        if (staging_ == nullptr) {
            write(far_, carrier_, spoiled.data());
        } else {
            std::ranges::copy(spoiled, static_cast<unsigned char*>(staging_));
        }
    }
    std::uint64_t output_bytes() override { return bytes_; }
    void read_output(std::span<std::byte> into) override {
        check(far_.enqueueReadBuffer(destination_, CL_TRUE, 0, bytes_, into.data()), "clEnqueueReadBuffer");
    }

private:
    [[nodiscard]] cl::Buffer allocate(cl_mem_flags flags) const {
        cl_int status = CL_SUCCESS;
        cl::Buffer buffer(context_, flags, bytes_, nullptr, &status);
        check(status, "clCreateBuffer");
        return buffer;
    }
    void write(const cl::CommandQueue& queue, const cl::Buffer& buffer, const void* data) const {
        check(queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes_, data), "clEnqueueWriteBuffer");
        check(queue.finish(), "clFinish");
    }
    void copy(const cl::CommandQueue& queue, const cl::Buffer& from, const cl::Buffer& to) const {
        check(queue.enqueueCopyBuffer(from, to, 0, 0, bytes_), "clEnqueueCopyBuffer");
        check(queue.finish(), "clFinish");
    }

    std::size_t bytes_;
    cl::Context context_;
    cl::CommandQueue near_;
    cl::CommandQueue far_;
    cl::Buffer original_;
    cl::Buffer carrier_; ///< What crosses over: a buffer of the first device's, or the pinned memory.
    cl::Buffer destination_;
    void* staging_ = nullptr;
};

} // namespace

std::unique_ptr<Workload> make_peer_copy(const cl::Device& from, const cl::Device& to, const PeerSpec& spec) {
    return std::make_unique<PeerCopy>(from, to, spec);
}

} // namespace gpuwb::opencl
