#pragma once

#include "backends/cuda/runtime.hpp"

namespace gpuwb::cuda {

/// The kernels in a captured graph. None, or none with a name, if the driver is too old to tell.
std::vector<KernelLaunch> kernels_of(const Graph& graph);

} // namespace gpuwb::cuda
