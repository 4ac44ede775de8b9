#pragma once

#include "core/measure/sampler.hpp"

namespace gpuwb {

/// Follows each sample of a workload with one of another, so that both meet the same clock and temperature.
/// It stands for the first; the outputs of both are the caller's to verify.
class Paired final : public Workload {
public:
    /// Both outlive it.
    Paired(Workload& first, Workload& second) : first_(&first), second_(&second) {}

    [[nodiscard]] std::string method() const override { return first_->method(); }
    void take(std::span<Timing> samples, unsigned repeats) override {
        for (Timing& sample : samples) {
            first_->take({&sample, 1}, repeats);
            second_->take({&seconds_.timings.emplace_back(), 1}, repeats);
        }
    }
    void spoil_output() override {
        first_->spoil_output();
        second_->spoil_output();
        seconds_.timings.clear();
    }
    std::uint64_t output_bytes() override { return first_->output_bytes(); }
    void read_output(std::span<std::byte> into) override { first_->read_output(into); }

    /// The second's, since the warm-up.
    [[nodiscard]] const Samples& second_samples() const { return seconds_; }

private:
    Workload* first_;
    Workload* second_;
    Samples seconds_;
};

} // namespace gpuwb
