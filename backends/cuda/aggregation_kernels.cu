#include "backends/cuda/aggregation_kernels.hpp"

#include <algorithm>

namespace gpuwb::cuda {
namespace {

using u32 = std::uint32_t;
using u64 = unsigned long long;

constexpr unsigned threads = 1024;
constexpr unsigned rows_in_flight = 4;
constexpr unsigned shared_probes = 8;
constexpr u32 shared_slot_bytes = 6 * sizeof(u32);
constexpr u32 no_slot = 0xffffffff;

/// A slot of the table in device memory, and a row of the result. In the table, `key` has bit 32 set, so that
/// a zeroed slot is empty and every 32-bit key is legal.
struct Group {
    u64 key;
    u64 count;
    u64 sum;
    u64 squares;
};
constexpr u64 occupied = 1ULL << 32;

__device__ u32 home_slot(u32 key, u32 slots) {
    key = (key ^ (key >> 16)) * 0x85ebca6bU;
    key = (key ^ (key >> 13)) * 0xc2b2ae35U;
    return __umulhi(key, slots);
}

__device__ u32 next_slot(u32 slot, u32 slots) {
    return slot + 1 == slots ? 0 : slot + 1;
}

/// Linear probing without locks. A slot's key is written once, so a stale read can only show "empty", which
/// the compare-and-swap then corrects.
__device__ void add_to_table(const AggregationJob& job, u32 key, u64 count, u64 sum, u64 squares) {
    const u64 tagged = key | occupied;
    u32 slot = home_slot(key, job.table_slots);
    for (u32 probe = 0; probe < job.table_slots; ++probe) {
        Group& group = static_cast<Group*>(job.table)[slot];
        u64 held = *static_cast<volatile u64*>(&group.key);
        if (held == 0) {
            held = atomicCAS(&group.key, 0, tagged);
        }
        if (held == 0 || held == tagged) {
            atomicAdd(&group.count, count);
            atomicAdd(&group.sum, sum);
            atomicAdd(&group.squares, squares);
            return;
        }
        slot = next_slot(slot, job.table_slots);
    }
}

/// A block's table in shared memory, one array per field. Only 32-bit atomics are native there, so a sum is
/// a low word and a count of its carries. Key 0 marks an empty slot, and has the last slot to itself.
struct SharedTable {
    u32* words;
    u32 slots;

    enum Field { key, count, sum_low, sum_high, squares_low, squares_high };
    __device__ u32& at(Field field, u32 slot) const { return words[field * slots + slot]; }

    __device__ u32 find(u32 wanted) const {
        if (wanted == 0) {
            return slots - 1;
        }
        u32 slot = home_slot(wanted, slots - 1);
        for (unsigned probe = 0; probe < shared_probes; ++probe) {
            u32 held = *static_cast<volatile u32*>(&at(key, slot));
            if (held == 0) {
                held = atomicCAS(&at(key, slot), 0, wanted);
            }
            if (held == 0 || held == wanted) {
                return slot;
            }
            slot = next_slot(slot, slots - 1);
        }
        return no_slot;
    }

    __device__ void add(Field low, u32 slot, u32 value) const {
        if (atomicAdd(&at(low, slot), value) + value < value) {
            atomicAdd(&at(static_cast<Field>(low + 1), slot), 1);
        }
    }

    __device__ u64 wide(Field low, u32 slot) const {
        return at(low, slot) | u64{at(static_cast<Field>(low + 1), slot)} << 32;
    }
};

__global__ void __launch_bounds__(threads) aggregate_global(AggregationJob job) {
    for (u64 row = u64{blockIdx.x} * threads + threadIdx.x; row < job.rows; row += u64{gridDim.x} * threads) {
        const u64 value = job.values[row];
        add_to_table(job, job.keys[row], 1, value, value * value);
    }
}

__global__ void __launch_bounds__(threads) aggregate_shared(AggregationJob job) {
    extern __shared__ u32 shared_words[];
    const SharedTable table{shared_words, job.shared_slots};
    for (u32 i = threadIdx.x; i < table.slots * (shared_slot_bytes / sizeof(u32)); i += threads) {
        shared_words[i] = 0;
    }
    __syncthreads();

    // Every thread of a block goes round equally often, as the warp barrier needs.
    constexpr u64 tile = threads * rows_in_flight;
    for (u64 first = blockIdx.x * tile; first < job.rows; first += gridDim.x * tile) {
        u32 keys[rows_in_flight];
        u32 values[rows_in_flight];
#pragma unroll
        for (unsigned i = 0; i < rows_in_flight; ++i) {
            const u64 row = min(first + i * threads + threadIdx.x, u64{job.rows} - 1);
            keys[i] = job.keys[row];
            values[i] = job.values[row];
        }
#pragma unroll
        for (unsigned i = 0; i < rows_in_flight; ++i) {
            const bool present = first + i * threads + threadIdx.x < job.rows;
            const u32 slot = present ? table.find(keys[i]) : no_slot;
            __syncwarp(); // probes end unevenly; the atomics are cheaper for a whole warp at once
            if (slot != no_slot) {
                atomicAdd(&table.at(SharedTable::count, slot), 1);
                table.add(SharedTable::sum_low, slot, values[i]);
                table.add(SharedTable::squares_low, slot, values[i] * values[i]);
            } else if (present) {
                add_to_table(job, keys[i], 1, values[i], values[i] * values[i]);
            }
        }
    }
    __syncthreads();

    for (u32 slot = threadIdx.x; slot < table.slots; slot += threads) {
        if (const u32 count = table.at(SharedTable::count, slot); count > 0) {
            add_to_table(job, table.at(SharedTable::key, slot), count, table.wide(SharedTable::sum_low, slot),
                         table.wide(SharedTable::squares_low, slot));
        }
    }
}

__global__ void __launch_bounds__(threads) write_dense(AggregationJob job) {
    const u32 slot = blockIdx.x * threads + threadIdx.x;
    if (slot >= job.table_slots) {
        return;
    }
    Group group = static_cast<const Group*>(job.table)[slot];
    if (group.key == 0) {
        return;
    }
    group.key &= ~occupied;
    if (const u32 place = atomicAdd(job.dense_count, 1); place < job.max_groups) {
        static_cast<Group*>(job.dense)[place] = group;
    }
}

} // namespace

cudaError_t configure_aggregation(AggregationJob& job, bool use_shared_memory, const cudaDeviceProp& device) {
    const auto kernel = use_shared_memory ? aggregate_shared : aggregate_global;
    if (use_shared_memory) {
        // A sparse table keeps probes short; a small one lets more blocks share a multiprocessor.
        const u64 wanted = 8 * u64{job.max_groups} + 256;
        job.shared_slots =
            static_cast<u32>(std::min<u64>(wanted, device.sharedMemPerBlockOptin / shared_slot_bytes));
    }
    const int shared_bytes = static_cast<int>(job.shared_slots * shared_slot_bytes);
    if (const auto status =
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
        status != cudaSuccess) {
        return status;
    }
    int resident = 0;
    const auto status =
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, threads, shared_bytes);
    job.blocks = static_cast<unsigned>(
        std::min<u64>(resident * device.multiProcessorCount, (job.rows + threads - 1) / threads));
    return status;
}

cudaError_t launch_aggregation(cudaStream_t stream, const AggregationJob& job) {
    cudaMemsetAsync(job.table, 0, u64{job.table_slots} * sizeof(Group), stream);
    cudaMemsetAsync(job.dense_count, 0, sizeof(u32), stream);
    if (job.shared_slots > 0) {
        aggregate_shared<<<job.blocks, threads, job.shared_slots * shared_slot_bytes, stream>>>(job);
    } else {
        aggregate_global<<<job.blocks, threads, 0, stream>>>(job);
    }
    write_dense<<<(job.table_slots + threads - 1) / threads, threads, 0, stream>>>(job);
    return cudaGetLastError(); // keeps the failure of any call above
}

} // namespace gpuwb::cuda
