#pragma once

#include "core/measure/bench.hpp"

namespace gpuwb {

/// The mean time per operation in each round, by the host's clock. A mean, since a rival mostly adds a tail
/// that leaves the median where it was.
struct Rounds {
    std::vector<double> quiet_s;
    std::vector<double> loaded_s;
    std::vector<double> slowdowns; ///< The second over the first.
};

/// Alternates the workload alone and beside the load, so that a drift falls on both alike. It can stand in
/// as a Bench::Sampling, and leaves the load off.
Samples sample_beside_load(Workload& workload, Reading reading, Repeats repeats, const Bench& bench,
                           const std::function<void(bool on)>& switch_load, Rounds& rounds);

/// How long that takes.
double interleaving_seconds(const SamplingPolicy& policy);

} // namespace gpuwb
