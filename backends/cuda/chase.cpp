#include "backends/cuda/kernels.hpp"
#include "backends/cuda/workloads.hpp"

#include <utility>

namespace gpuwb::cuda {
namespace {

class Chase final : public Workload {
public:
    Chase(Stream& stream, const ChaseSpec& spec)
        : stream_(&stream), spec_(spec), words_(stream.upload(std::as_bytes(spec.words))) {
        stream.fill(index_.get(), 0, sizeof(std::uint32_t));
    }

    [[nodiscard]] std::string method() const override { return "one thread following a chain of indices"; }

    void take(std::span<Timing> samples, unsigned /*repeats*/) override {
        for (Timing& sample : samples) {
            const double lead_s = walk(spec_.lead_steps);
            sample.device_s = (walk(spec_.lead_steps + spec_.steps) - lead_s) / spec_.steps;
        }
    }

    void spoil_output() override { stream_->fill(reached_.get(), spoil_byte, output_bytes()); }
    std::uint64_t output_bytes() override { return sizeof(std::uint32_t); }
    void read_output(std::span<std::byte> into) override {
        stream_->copy(into.data(), reached_.get(), into.size());
    }

private:
    double walk(std::uint32_t steps) {
        const auto words_of = [](const DeviceMemory& memory) {
            return static_cast<std::uint32_t*>(memory.get());
        };
        return stream_->time(std::exchange(has_run_, true), [&] {
            check(launch_chase(stream_->get(), words_of(words_), steps, words_of(index_), words_of(reached_)),
                  "launching chase");
        });
    }

    Stream* stream_;
    ChaseSpec spec_;
    DeviceMemory words_;
    DeviceMemory index_ = allocate(sizeof(std::uint32_t));
    DeviceMemory reached_ = allocate(sizeof(std::uint32_t));
    bool has_run_ = false;
};

} // namespace

std::unique_ptr<Workload> make_chase(Stream& stream, const ChaseSpec& spec) {
    return std::make_unique<Chase>(stream, spec);
}

} // namespace gpuwb::cuda
