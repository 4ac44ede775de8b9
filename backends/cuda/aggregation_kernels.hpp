#pragma once

#include "backends/aggregation/layout.hpp"

#include <cuda_runtime_api.h>

namespace gpuwb::cuda {

/// For cudaLaunchKernel, with a Job as its one argument. Null if there is no kernel of that name.
const void* aggregation_kernel(const char* name);

/// Sorts a job's rows into `sorted`, which has room for both columns, and adds up each run of a key. The
/// count of groups goes to the state. With no `scratch`, it only sets `scratch_bytes`.
cudaError_t sort_and_reduce(cudaStream_t stream, const aggregation::Job& job, unsigned* sorted, void* scratch,
                            size_t& scratch_bytes);

} // namespace gpuwb::cuda
