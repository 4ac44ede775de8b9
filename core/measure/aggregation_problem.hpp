#pragma once

#include "backends/api/aggregation.hpp"
#include "core/measure/inputs.hpp"

namespace gpuwb {

enum class KeyDistribution { uniform, zipf };
constexpr auto names(KeyDistribution /*tag*/) {
    return std::to_array<std::string_view>({"uniform", "zipf"});
}

struct AggregationProblem {
    RawArray<std::uint32_t> keys;
    RawArray<std::uint32_t> values;
    std::vector<Group> expected; ///< Sorted by key.
};

/// Draws each row's key from `groups` values that are scattered over all 32 bits and include 0 and 2^32-1.
/// Each occurs at least once, so `groups` must not exceed `rows`.
/// The answer is added up in an array by group number, so it shares no hashing with the code under test.
AggregationProblem make_aggregation(std::uint64_t rows, std::uint64_t groups, KeyDistribution distribution);

/// `output` must hold exactly the `expected` groups, in any order. Throws WrongResult.
void check_groups(const std::vector<Group>& expected, std::span<const std::byte> output);

} // namespace gpuwb
