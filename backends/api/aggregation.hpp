#pragma once

#include "backends/api/backend.hpp"

// What the backends' aggregations have in common.
namespace gpuwb {

enum class Strategy { shared, global_atomic };
constexpr auto names(Strategy /*tag*/) {
    return std::to_array<std::string_view>({"shared", "global-atomic"});
}

/// One row of an aggregation's output. The kernels write it as four 64-bit words.
struct Group {
    std::uint64_t key = 0;
    std::uint64_t count = 0;
    std::uint64_t sum = 0;
    std::uint64_t sum_of_squares = 0;

    bool operator==(const Group&) const = default;
};

/// GROUP BY key. Any 32-bit key is legal; values are below 65536. `device_s` covers clearing the table,
/// aggregating and writing the dense result. Output: one Group per key present, in any order.
struct AggregationSpec {
    Strategy strategy = Strategy::shared;
    std::span<const std::uint32_t> keys;
    std::span<const std::uint32_t> values;
    std::uint64_t max_groups = 0;

    /// Slots of the table in device memory, which is thus at most half full.
    [[nodiscard]] std::uint64_t table_slots() const { return 2 * max_groups + 64; }
};

/// `shared_slots` is the size of each block's own table, or 0 if blocks have none.
inline std::string aggregation_method(std::uint64_t shared_slots) {
    return shared_slots == 0 ? "one hash table in device memory"
                             : "a hash table of " + std::to_string(shared_slots) + " slots per block, merged";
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
