#include "backends/cuda/workloads.hpp"
#include "core/model/time.hpp"

namespace gpuwb::cuda {
namespace {

/// Makes another device the thread's current one for as long as it lives.
class OnDevice {
public:
    explicit OnDevice(int ordinal) {
        check(cudaGetDevice(&before_), "cudaGetDevice");
        check(cudaSetDevice(ordinal), "cudaSetDevice");
    }
    OnDevice(const OnDevice&) = delete;
    OnDevice& operator=(const OnDevice&) = delete;
    ~OnDevice() { cudaSetDevice(before_); }

private:
    int before_ = 0;
};

/// From the current device. It stays on until the worker ends.
void enable_access(int from, int to) {
    int possible = 0;
    check(cudaDeviceCanAccessPeer(&possible, from, to), "cudaDeviceCanAccessPeer");
    if (possible == 0) {
        throw Unsupported("the driver allows no direct access between the two cards",
                          {CauseKind::no_peer_access});
    }
    const cudaError_t status = cudaDeviceEnablePeerAccess(to, 0);
    if (status == cudaErrorPeerAccessAlreadyEnabled) {
        cudaGetLastError();
    } else if (status == cudaErrorTooManyPeers) {
        cudaGetLastError();
        throw Unsupported("the driver allows direct access to no more cards than it has already");
    } else {
        check(status, "cudaDeviceEnablePeerAccess");
    }
}

class PeerCopy final : public Workload {
public:
    PeerCopy(Stream& stream, int from, int to, const PeerSpec& spec)
        : stream_(&stream), from_(from), to_(to), bytes_(spec.data.size()),
          source_(stream.upload(spec.data)) {
        if (spec.through_host) {
            staging_ = allocate_pinned(bytes_); // unified addressing makes it pinned for every device
        } else {
            enable_access(from, to);
        }
        const OnDevice there(to);
        far_stream_.emplace();
        destination_ = allocate(bytes_);
    }

    [[nodiscard]] std::string method() const override {
        return staging_ ? "cudaMemcpyAsync into pinned memory, and then out of it"
                        : "cudaMemcpyPeerAsync with peer access, and cudaStreamSynchronize";
    }

    void take(std::span<Timing> samples, unsigned /*repeats*/) override {
        for (Timing& sample : samples) {
            const Stopwatch watch;
            if (staging_) {
                stream_->copy(staging_.get(), source_.get(), bytes_);
                const OnDevice there(to_);
                far_stream_->copy(destination_.get(), staging_.get(), bytes_);
            } else {
                check(cudaMemcpyPeerAsync(destination_.get(), to_, source_.get(), from_, bytes_,
                                          stream_->get()),
                      "cudaMemcpyPeerAsync");
                stream_->finish();
            }
            sample.round_trip_s = watch.seconds();
        }
    }

    void spoil_output() override {
        if (staging_) {
            std::ranges::fill(std::span(static_cast<unsigned char*>(staging_.get()), bytes_), spoil_byte);
        }
        const OnDevice there(to_);
        far_stream_->fill(destination_.get(), spoil_byte, bytes_);
    }
    std::uint64_t output_bytes() override { return bytes_; }
    void read_output(std::span<std::byte> into) override {
        const OnDevice there(to_);
        far_stream_->copy(into.data(), destination_.get(), bytes_);
    }

private:
    Stream* stream_;
    int from_;
    int to_;
    std::size_t bytes_;
    DeviceMemory source_;
    PinnedMemory staging_;
    std::optional<Stream> far_stream_;
    DeviceMemory destination_;
};

} // namespace

std::unique_ptr<Workload> make_peer_copy(Stream& stream, int from, int to, const PeerSpec& spec) {
    return std::make_unique<PeerCopy>(stream, from, to, spec);
}

} // namespace gpuwb::cuda
