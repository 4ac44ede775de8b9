#pragma once

#include "core/measure/wrapper.hpp"

namespace gpuwb {

/// For a workload whose every sample meets a new order of blocks on the SMs. An H100's orders lie 0.2 µs
/// apart, and a program that repeats one kernel stays in whichever it finds. A peak must match the luckiest
/// such program, so a short operation's sample is the fastest of several.
class FastestOrder final : public Wrapper {
public:
    /// `workload` outlives it. Without `wanted`, samples pass through unchanged.
    FastestOrder(Workload& workload, bool wanted) : Wrapper(workload), wanted_(wanted) {}

    [[nodiscard]] std::string method() const override {
        return wrapped().method() + (chose_ ? ", best of " + std::to_string(tries) + " block orders" : "");
    }
    void take(std::span<Timing> samples, unsigned repeats) override {
        for (Timing& sample : samples) {
            wrapped().take({&sample, 1}, repeats);
            if (!wanted_ || !(sample.device_s > 0 && sample.device_s < short_s)) {
                continue;
            }
            chose_ = true;
            for (int i = 1; i < tries; ++i) {
                Timing next;
                wrapped().take({&next, 1}, repeats);
                if (next.device_s > 0 && next.device_s < sample.device_s) {
                    sample = next;
                }
            }
        }
    }
    void spoil_output() override {
        wrapped().spoil_output();
        chose_ = false;
    }

private:
    /// As few as 18% of the orders are the fastest, and four samples in five then meet one. With about half,
    /// the median would jump between two speeds from run to run.
    static constexpr int tries = 8;
    /// In a longer operation the orders are under 1% apart.
    static constexpr double short_s = 20e-6;

    bool wanted_;
    bool chose_ = false; ///< Since the warm-up.
};

} // namespace gpuwb
