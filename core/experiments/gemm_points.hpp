#pragma once

#include "core/experiments/experiment.hpp"

namespace gpuwb {

std::vector<std::string> gemm_layouts();

/// The `gemm` test's points. `accumulator`, `order` and `algorithm` appear only where they are not the usual.
std::vector<Params> gemm_points(const Scope& scope);

/// The other two sides in the sweep of m that shows wave and alignment cliffs.
constexpr std::uint64_t cliff_side = 2048;

} // namespace gpuwb
