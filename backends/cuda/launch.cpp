#include "backends/api/launch_workload.hpp"
#include "backends/cuda/kernels.hpp"
#include "backends/cuda/workloads.hpp"

namespace gpuwb::cuda {
namespace {

class Launch final : public LaunchWorkload {
public:
    Launch(Stream& stream, const LaunchSpec& spec) : LaunchWorkload(spec), stream_(&stream) {}

    [[nodiscard]] std::string method() const override { return "kernel launch and cudaStreamSynchronize"; }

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
        launch(bare_slot, token);
        timing.enqueue_s = watch.seconds();
        stream_->finish();
        timing.round_trip_s = watch.seconds();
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
};

} // namespace

std::unique_ptr<Workload> make_launch(Stream& stream, const LaunchSpec& spec) {
    return std::make_unique<Launch>(stream, spec);
}

} // namespace gpuwb::cuda
