#include "backends/api/host_buffer.hpp"
#include "backends/cuda/kernels.hpp"
#include "backends/cuda/workloads.hpp"
#include "core/model/time.hpp"

namespace gpuwb::cuda {
namespace {

class Scramble final : public Workload {
public:
    Scramble(Stream& stream, const ScrambleSpec& spec)
        : stream_(&stream), spec_(spec), device_(allocate(spec.words.size_bytes())),
          result_(std::as_bytes(spec.words), allocate_pages(spec.words.size_bytes())) {}

    [[nodiscard]] std::string method() const override { return "upload, kernel and download"; }

    void take(std::span<Timing> samples, unsigned /*repeats*/) override {
        auto* words = static_cast<std::uint32_t*>(device_.get());
        for (Timing& sample : samples) {
            const Stopwatch watch;
            check(cudaMemcpyAsync(words, spec_.words.data(), output_bytes(), cudaMemcpyHostToDevice,
                                  stream_->get()),
                  "cudaMemcpyAsync");
            check(launch_scramble(stream_->get(), words, spec_.words.size(), spec_.rounds),
                  "launching scramble");
            stream_->copy(result_.bytes().data(), words, output_bytes());
            sample.round_trip_s = watch.seconds();
        }
    }

    void spoil_output() override { result_.spoil(); }
    std::uint64_t output_bytes() override { return result_.bytes().size(); }
    void read_output(std::span<std::byte> into) override { std::ranges::copy(result_.bytes(), into.begin()); }

private:
    Stream* stream_;
    ScrambleSpec spec_;
    DeviceMemory device_;
    HostBuffer result_;
};

} // namespace

std::unique_ptr<Workload> make_scramble(Stream& stream, const ScrambleSpec& spec) {
    return std::make_unique<Scramble>(stream, spec);
}

} // namespace gpuwb::cuda
