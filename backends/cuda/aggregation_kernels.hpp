#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace gpuwb::cuda {

/// Everything one aggregation works on; the pointers are to device memory.
struct AggregationJob {
    const std::uint32_t* keys = nullptr;
    const std::uint32_t* values = nullptr;
    std::uint64_t rows = 0;
    void* table = nullptr; ///< `table_slots` groups.
    std::uint32_t table_slots = 0;
    void* dense = nullptr; ///< `max_groups` groups.
    std::uint32_t max_groups = 0;
    std::uint32_t* dense_count = nullptr;
    std::uint32_t shared_slots = 0; ///< Of each block's own table; 0 sends every row to `table`.
    unsigned blocks = 0;
};

/// Sets `shared_slots` and `blocks` for the current device.
cudaError_t configure_aggregation(AggregationJob& job, bool use_shared_memory, const cudaDeviceProp& device);

/// Queues clearing, aggregating and writing the dense result.
cudaError_t launch_aggregation(cudaStream_t stream, const AggregationJob& job);

} // namespace gpuwb::cuda
