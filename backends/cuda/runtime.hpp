#pragma once

#include "backends/api/backend.hpp"

#include <cuda_runtime_api.h>

#include <functional>
#include <type_traits>

// Owners of the CUDA runtime's handles, and the device timer.
namespace gpuwb::cuda {

/// Throws Unsupported when memory ran out, and std::runtime_error for any other failure.
void check(cudaError_t status, const char* operation);

template <auto Release>
struct Releaser {
    void operator()(auto* handle) const { Release(handle); }
};

/// Owns a handle that is a pointer, and that `Release` gives back.
template <class Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

using DeviceMemory = Owned<void*, cudaFree>;
using PinnedMemory = Owned<void*, cudaFreeHost>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;
using Graph = Owned<cudaGraph_t, cudaGraphDestroy>;
using ReadyGraph = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

Event make_event(unsigned flags = cudaEventDefault);
ReadyGraph instantiate(const Graph& graph);
DeviceMemory allocate(std::uint64_t bytes);
PinnedMemory allocate_pinned(std::uint64_t bytes);

/// The stream that all of a device's work goes to.
class Stream {
public:
    Stream();

    [[nodiscard]] cudaStream_t get() const { return stream_.get(); }
    void finish() const;

    // These three wait until the work is done.
    void copy(void* to, const void* from, std::uint64_t bytes) const;
    void fill(void* memory, unsigned char value, std::uint64_t bytes) const;
    [[nodiscard]] DeviceMemory upload(std::span<const std::byte> data) const;

    /// The device's time for what `enqueue` queues. With `gated`, the stream is held back until all of it is
    /// queued, so that a slow host leaves no gaps. A kernel's first launch must not be gated: loading its
    /// code waits for the stream, and so for the gate's time-out.
    template <class Enqueue>
    double time(bool gated, Enqueue enqueue) {
        begin_timing(gated);
        enqueue();
        return end_timing();
    }
    /// Records what `enqueue` queues, and runs none of it.
    [[nodiscard]] Graph capture(const std::function<void()>& enqueue) const;
    /// Within `enqueue`: lets what is queued start.
    void open_gate();
    /// The card deals blocks to its SMs in an order that the last kernel to overfill it left behind, and a
    /// short kernel is some percent faster in one order than in another. This queues a change to a random
    /// order.
    void shuffle_block_order();

private:
    void begin_timing(bool gated);
    double end_timing();

    Owned<cudaStream_t, cudaStreamDestroy> stream_;
    Event start_;
    Event stop_;
    PinnedMemory gate_;
    unsigned multiprocessors_;
    std::uint32_t shuffles_ = 0;
};

/// A workload that gives `device_s` and leaves its output in one buffer on the device.
class DeviceTimedWorkload : public Workload {
public:
    explicit DeviceTimedWorkload(Stream& stream) : stream_(&stream) {}

    void take(std::span<Timing> samples, unsigned repeats) final;
    void spoil_output() final { stream_->fill(output(), spoil_byte, output_bytes_); }
    std::uint64_t output_bytes() override { return output_bytes_; }
    void read_output(std::span<std::byte> into) final { stream_->copy(into.data(), output(), into.size()); }

protected:
    /// Queues one operation.
    virtual void enqueue() = 0;
    /// The kernels in one operation, where that is known.
    [[nodiscard]] virtual unsigned steps() const { return 1; }

    /// With room for a kernel to write a whole last vector.
    void allocate_output(std::uint64_t bytes) {
        output_ = allocate(bytes + 15);
        output_bytes_ = bytes;
    }
    [[nodiscard]] void* output() const { return output_.get(); }
    [[nodiscard]] Stream& stream() const { return *stream_; }

private:
    /// Null if the operations cannot be captured.
    cudaGraphExec_t graph_of(unsigned repeats);

    Stream* stream_;
    ReadyGraph graph_;
    unsigned graph_repeats_ = 0;
    DeviceMemory output_;
    std::uint64_t output_bytes_ = 0;
    std::optional<double> last_s_; ///< Of one operation.
};

} // namespace gpuwb::cuda
