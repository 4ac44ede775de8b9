#pragma once

#include "core/measure/sampler.hpp"
#include "core/measure/wrapper.hpp"

namespace gpuwb {

/// Follows each sample of a workload with one of another, so that both meet the same clock and temperature.
/// It stands for the first; the outputs of both are the caller's to verify.
class Paired final : public Wrapper {
public:
    /// Both outlive it.
    Paired(Workload& first, Workload& second) : Wrapper(first), second_(&second) {}

    void take(std::span<Timing> samples, unsigned repeats) override {
        for (Timing& sample : samples) {
            wrapped().take({&sample, 1}, repeats);
            second_->take({&seconds_.timings.emplace_back(), 1}, repeats);
        }
    }
    void spoil_output() override {
        wrapped().spoil_output();
        second_->spoil_output();
        seconds_.timings.clear();
    }

    /// The second's, since the warm-up.
    [[nodiscard]] const Samples& second_samples() const { return seconds_; }

private:
    Workload* second_;
    Samples seconds_;
};

} // namespace gpuwb
