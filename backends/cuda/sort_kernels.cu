// The aggregation's baseline from a library: CUB's radix sort, then its reduction by key.
#include "backends/cuda/aggregation_kernels.hpp"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace gpuwb::cuda {
namespace {

using aggregation::u32;
using aggregation::u64;

struct Group {
    u64 key;
    u64 count;
    u64 sum;
    u64 squares;
};

struct GroupOfRow {
    const u32* keys;
    const u32* values;

    __host__ __device__ Group operator()(int row) const {
        const u64 value = values[row];
        return {keys[row], 1, value, value * value};
    }
};

struct Merge {
    __host__ __device__ Group operator()(const Group& one, const Group& other) const {
        return {other.key, one.count + other.count, one.sum + other.sum, one.squares + other.squares};
    }
};

} // namespace

cudaError_t sort_and_reduce(cudaStream_t stream, const aggregation::Job& job, unsigned* sorted, void* scratch,
                            size_t& scratch_bytes) {
    const int rows = static_cast<int>(job.sizes.rows);
    u32* const keys = sorted;
    u32* const values = sorted + rows;
    size_t sort_bytes = scratch_bytes;
    size_t reduce_bytes = scratch_bytes;
    cudaError_t status = cub::DeviceRadixSort::SortPairs(scratch, sort_bytes, job.keys, keys, job.values,
                                                         values, rows, 0, 32, stream);
    if (status == cudaSuccess) {
        status = cub::DeviceReduce::ReduceByKey(
            scratch, reduce_bytes, keys, thrust::make_discard_iterator(),
            thrust::make_transform_iterator(thrust::make_counting_iterator(0), GroupOfRow{keys, values}),
            reinterpret_cast<Group*>(job.dense), job.state + aggregation::at_group_count, Merge{}, rows,
            stream);
    }
    scratch_bytes = sort_bytes > reduce_bytes ? sort_bytes : reduce_bytes;
    return status;
}

} // namespace gpuwb::cuda
