#pragma once

#include "core/experiments/catalogue.hpp"
#include "core/measure/bench.hpp"

// For tests that time another test's workload in a way of their own.
namespace gpuwb {

/// Measures and verifies a point of `test`, with `sampling` in place of the sampler.
inline Measurement measure_with(Bench::Sampling sampling, std::string_view test, const Params& params,
                                Bench& bench) {
    return bench.with_sampling(std::move(sampling),
                               [&] { return find_experiment(test)->measure(params, bench); });
}

inline Params square_gemm(std::uint64_t side, const std::string& type, const std::string& fill) {
    return {{"m", side}, {"n", side}, {"k", side}, {"layout", "NN"}, {"type", type}, {"fill", fill}};
}

} // namespace gpuwb
