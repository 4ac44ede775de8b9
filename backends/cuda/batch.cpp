#include "backends/cuda/kernels.hpp"
#include "backends/cuda/workloads.hpp"
#include "core/model/time.hpp"

namespace gpuwb::cuda {
namespace {

class Batch final : public Workload {
public:
    Batch(Stream& stream, const BatchSpec& spec) : stream_(&stream), depth_(spec.depth) {
        stream.fill(counter_.get(), 0, sizeof(std::uint32_t));
        if (spec.as_graph) {
            graph_ = instantiate(stream.capture([this] { enqueue_each(); }));
        }
    }

    [[nodiscard]] std::string method() const override {
        return graph_ ? "one cudaGraphLaunch and cudaStreamSynchronize"
                      : "kernel launches and one cudaStreamSynchronize";
    }

    void take(std::span<Timing> samples, unsigned /*repeats*/) override {
        for (Timing& sample : samples) {
            const Stopwatch watch;
            graph_ ? check(cudaGraphLaunch(graph_.get(), stream_->get()), "cudaGraphLaunch") : enqueue_each();
            sample.enqueue_s = watch.seconds() / depth_;
            stream_->finish();
            sample.round_trip_s = watch.seconds() / depth_;
        }
    }

    void spoil_output() override { stream_->fill(counter_.get(), spoil_byte, output_bytes()); }
    std::uint64_t output_bytes() override { return sizeof(std::uint32_t); }
    void read_output(std::span<std::byte> into) override {
        stream_->copy(into.data(), counter_.get(), into.size());
    }

private:
    void enqueue_each() const {
        for (std::uint32_t i = 0; i < depth_; ++i) {
            check(launch_add_one(stream_->get(), static_cast<std::uint32_t*>(counter_.get())),
                  "launching add_one");
        }
    }

    Stream* stream_;
    std::uint32_t depth_;
    DeviceMemory counter_ = allocate(sizeof(std::uint32_t));
    ReadyGraph graph_;
};

} // namespace

std::unique_ptr<Workload> make_batch(Stream& stream, const BatchSpec& spec) {
    return std::make_unique<Batch>(stream, spec);
}

} // namespace gpuwb::cuda
