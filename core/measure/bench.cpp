#include "core/measure/bench.hpp"

namespace gpuwb {

Samples Bench::sample(Workload& workload, Reading reading, Repeats repeats, double least_warm_up_s) {
    SamplingPolicy policy = policy_;
    policy.warm_up_s = std::max(policy.warm_up_s, least_warm_up_s);
    return gpuwb::sample(workload, reading, repeats, policy, now_);
}

std::span<const std::byte> Bench::output_of(Workload& workload) {
    now_();
    const std::uint64_t bytes = workload.output_bytes();
    // Kept while it is near the size needed: fresh pages are slow, but no footprint allows for much to spare.
    if (output_.span().size() < bytes || output_.span().size() > bytes + 64 * mib) {
        output_ = RawArray<std::byte>(0);
        output_ = RawArray<std::byte>(bytes);
    }
    // An earlier point's right answer must not pass for this one's.
    const auto output = output_.span().first(bytes);
    in_parallel(bytes, [&](std::uint64_t begin, std::uint64_t end) {
        std::ranges::fill(output.subspan(begin, end - begin), std::byte{Workload::spoil_byte});
    });
    workload.read_output(output);
    return output;
}

} // namespace gpuwb
