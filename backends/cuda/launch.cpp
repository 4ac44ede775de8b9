#include "backends/api/launch_workload.hpp"
#include "backends/cuda/kernels.hpp"
#include "backends/cuda/workloads.hpp"

namespace gpuwb::cuda {
namespace {

class Launch final : public LaunchWorkload {
public:
    Launch(Stream& stream, const LaunchSpec& spec) : LaunchWorkload(spec), stream_(&stream) {}

    [[nodiscard]] std::string method() const override {
        constexpr auto methods = std::to_array(
            {"kernel launch and cudaStreamSynchronize", "an empty kernel and cudaStreamSynchronize", "",
             "kernel launch between two events", "kernel launch and a cudaStreamQuery loop",
             "kernel launch and a blocking event"});
        return methods.at(static_cast<std::size_t>(style()));
    }

    void spoil_output() override {
        for (const DeviceMemory& buffer : buffers_) {
            stream_->fill(buffer.get(), spoil_byte, token_bytes);
        }
    }

private:
    void renew_buffer(std::size_t slot, std::uint64_t bytes) override {
        buffers_.at(slot).reset();
        buffers_.at(slot) = allocate(bytes);
    }

    void launch_bare(std::uint32_t token, Timing& timing) override {
        const Stopwatch watch;
        enqueue(token);
        timing.enqueue_s = watch.seconds();
        wait();
        timing.round_trip_s = watch.seconds();
    }

    void enqueue(std::uint32_t token) {
        if (style() == LaunchStyle::empty) {
            check(launch_nothing(stream_->get()), "launching an empty kernel");
            return;
        }
        if (style() == LaunchStyle::profiled) {
            check(cudaEventRecord(before_.get(), stream_->get()), "cudaEventRecord");
        }
        launch(bare_slot, token);
        if (style() == LaunchStyle::profiled || style() == LaunchStyle::blocking) {
            check(cudaEventRecord(after_.get(), stream_->get()), "cudaEventRecord");
        }
    }

    void wait() const {
        if (style() == LaunchStyle::blocking) {
            check(cudaEventSynchronize(after_.get()), "cudaEventSynchronize");
        } else if (style() == LaunchStyle::spinning) {
            cudaError_t status = cudaErrorNotReady;
            while (status == cudaErrorNotReady) {
                status = cudaStreamQuery(stream_->get());
            }
            check(status, "cudaStreamQuery");
        } else {
            stream_->finish();
        }
    }

    void store(std::uint32_t token) override {
        launch(bare_slot, token);
        stream_->finish();
    }

    double launch_timed(std::uint32_t token) override {
        return stream_->time(true, [&] { launch(timed_slot, token); });
    }

    void read_token(std::size_t slot, std::span<std::byte> into) override {
        stream_->copy(into.data(), buffers_.at(slot).get(), into.size());
    }

    void launch(std::size_t slot, std::uint32_t token) {
        auto* buffer = static_cast<std::uint32_t*>(buffers_.at(slot).get());
        check(launch_store_token(stream_->get(), buffer, token), "launching store_token");
    }

    Stream* stream_;
    std::array<DeviceMemory, 2> buffers_;
    Event before_ = make_event();
    Event after_ =
        make_event(style() == LaunchStyle::blocking ? cudaEventBlockingSync | cudaEventDisableTiming : 0);
};

} // namespace

std::unique_ptr<Workload> make_launch(Stream& stream, const LaunchSpec& spec) {
    if (spec.style == LaunchStyle::flushed) {
        throw Unsupported("CUDA has no flush: a launch call submits its kernel");
    }
    return std::make_unique<Launch>(stream, spec);
}

} // namespace gpuwb::cuda
