#pragma once

#include "backends/api/backend.hpp"

#include <algorithm>
#include <vector>

namespace gpuwb {

/// The same device-timed work, made ready in several contexts. A sample is the mean of one from each.
class MeanWorkload final : public Workload {
public:
    /// There is at least one part. `contexts` is kept for as long as they are.
    explicit MeanWorkload(std::vector<std::unique_ptr<Workload>> parts, std::shared_ptr<void> contexts = {})
        : contexts_(std::move(contexts)), parts_(std::move(parts)) {}

    [[nodiscard]] std::string method() const override {
        return parts_.front()->method() + ", mean of " + std::to_string(parts_.size()) + " contexts";
    }

    void take(std::span<Timing> samples, unsigned repeats) override {
        for (Timing& sample : samples) {
            double sum_s = 0;
            bool possible = true;
            for (const auto& part : parts_) {
                part->take({&sample, 1}, repeats);
                sum_s += sample.device_s;
                possible = possible && sample.device_s > 0;
            }
            // The other parts must not hide an impossible time.
            sample.device_s = possible ? sum_s / static_cast<double>(parts_.size()) : 0;
        }
    }

    [[nodiscard]] unsigned most_repeats() const override { return parts_.front()->most_repeats(); }

    void spoil_output() override {
        for (const auto& part : parts_) {
            part->spoil_output();
        }
    }

    std::uint64_t output_bytes() override { return parts_.front()->output_bytes(); }

    void read_output(std::span<std::byte> into) override {
        parts_.front()->read_output(into);
        std::vector<std::byte> other(into.size());
        for (const auto& part : std::span(parts_).subspan(1)) {
            part->read_output(other);
            if (!std::equal(into.begin(), into.end(), other.begin())) {
                throw WrongResult("two contexts gave different outputs for the same work");
            }
        }
    }

private:
    std::shared_ptr<void> contexts_;
    std::vector<std::unique_ptr<Workload>> parts_;
};

} // namespace gpuwb
