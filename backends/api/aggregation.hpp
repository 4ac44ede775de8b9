#pragma once

#include "backends/api/backend.hpp"

// What the backends' aggregations have in common.
namespace gpuwb {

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
