#pragma once

#include "backends/api/backend.hpp"
#include "core/model/units.hpp"

// The aggregation's spec, and what core and the backends both need to know about it.
namespace gpuwb {

/// Core runs `host` itself.
enum class Strategy { automatic, shared, global_atomic, partitioned, locked_chain, sort, host, unfenced };
constexpr auto names(Strategy /*tag*/) {
    return std::to_array<std::string_view>(
        {"auto", "shared", "global-atomic", "partitioned", "locked-chain", "sort", "host", "unfenced"});
}

/// These are not told the number of groups.
constexpr bool takes_sample(Strategy strategy) {
    return strategy == Strategy::automatic || strategy == Strategy::partitioned;
}

/// One row of an aggregation's output.
struct Group {
    std::uint64_t key = 0;
    std::uint64_t count = 0;
    std::uint64_t sum = 0;
    std::uint64_t sum_of_squares = 0;

    bool operator==(const Group&) const = default;
};

/// GROUP BY key, over 1 to 2^32-1 rows. Any 32-bit key is legal; values are below 65536. `device_s` covers
/// estimating, clearing, aggregating and writing the dense result. Output: one Group per key, in any order.
struct AggregationSpec {
    Strategy strategy = Strategy::automatic;
    std::span<const std::uint32_t> keys;
    std::span<const std::uint32_t> values;
    /// The room in the output. A strategy that takes no sample also sizes its table by it.
    std::uint64_t max_groups = 0;
    std::uint32_t blocks = 0; ///< That share the rows; 0 for as many as fill the device.
};

/// What a strategy needs on the device beside its input and output, but for a few megabytes.
struct AggregationMemory {
    std::uint64_t table_slots = 0; ///< Each is a Group.
    std::uint64_t moved_rows = 0;  ///< In each of two buffers.
};

constexpr AggregationMemory memory_of(Strategy strategy, std::uint64_t rows, std::uint64_t max_groups) {
    if (takes_sample(strategy)) {
        return {std::max<std::uint64_t>(rows / 16, 16384), rows};
    }
    // At most half full.
    return strategy == Strategy::sort ? AggregationMemory{0, rows}
                                      : AggregationMemory{2 * max_groups + 64, 0};
}

inline std::string with_memory(const std::string& method, std::uint64_t device_bytes) {
    return method + ", in " + format_quantity(static_cast<double>(device_bytes), Unit::bytes) +
           " of device memory";
}

/// The size of a result of `count` groups. The kernels count past `max_groups`, but never write past it.
inline std::uint64_t dense_bytes(std::uint64_t count, std::uint64_t max_groups) {
    if (count > max_groups) {
        throw WrongResult(std::to_string(count) + " groups came out of at most " +
                          std::to_string(max_groups) + " keys");
    }
    return count * sizeof(Group);
}

} // namespace gpuwb
