#pragma once

#include "core/measure/inputs.hpp"
#include "core/measure/sampler.hpp"

#include <any>

namespace gpuwb {

/// What an experiment measures with: an open device, the sampler, and host memory kept from point to point.
class Bench {
public:
    /// `now` reads the session's clock; each call also shows that the point is still making progress.
    Bench(Device& device, SamplingPolicy policy, std::function<double()> now)
        : device_(&device), policy_(policy), now_(std::move(now)) {}

    template <class Spec>
    std::unique_ptr<Workload> prepare(const Spec& spec) {
        now_();
        return device_->prepare(spec);
    }

    /// `least_warm_up_s` lengthens the preset's warm-up.
    Samples sample(Workload& workload, Reading reading, Repeats repeats, double least_warm_up_s = 0);

    /// Valid until the next call.
    std::span<const std::byte> output_of(Workload& workload);

    /// The result of `make()`, reused while consecutive points ask for the same type and `key`.
    template <class Make, class Input = std::invoke_result_t<Make>>
    const Input& input(const std::string& key, Make make) {
        using Held = std::shared_ptr<const Input>;
        if (key != input_key_ || input_.type() != typeid(Held)) {
            input_.reset(); // before the next is made, so that only one is in memory
            input_ = std::make_shared<const Input>(make());
            input_key_ = key;
        }
        return *std::any_cast<Held>(input_);
    }

private:
    Device* device_;
    SamplingPolicy policy_;
    std::function<double()> now_;
    std::string input_key_;
    std::any input_;
    RawArray<std::byte> output_{0};
};

} // namespace gpuwb
