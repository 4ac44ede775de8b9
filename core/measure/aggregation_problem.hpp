#pragma once

#include "backends/api/aggregation.hpp"
#include "core/measure/inputs.hpp"

namespace gpuwb {

/// `hot` gives one key half of the rows. `sorted` has ascending keys in runs of equal length. `distinct` is
/// `uniform` with as many groups as rows.
enum class KeyDistribution { uniform, zipf, hot, sorted, distinct };
constexpr auto names(KeyDistribution /*tag*/) {
    return std::to_array<std::string_view>({"uniform", "zipf", "hot", "sorted", "distinct"});
}

/// How an output differs from the answer.
struct GroupErrors {
    std::uint64_t wrong =
        0; ///< Groups that are missing, doubled or have other figures, and keys of no group.
    std::string example;
};

/// Rows whose keys are drawn from `groups` values that are scattered over all 32 bits and include 0 and
/// 2^32-1. The answer is added up in an array by group number, so it shares no hashing with the code under
/// test.
class AggregationProblem {
public:
    /// Each group occurs at least once, so `groups` must not exceed `rows`.
    AggregationProblem(std::uint64_t rows, std::uint64_t groups, KeyDistribution distribution,
                       std::uint64_t seed = 6);

    [[nodiscard]] AggregationSpec spec(Strategy strategy) const;
    [[nodiscard]] std::span<const Group> expected() const { return expected_.span(); }

    /// The output's groups may be in any order.
    [[nodiscard]] GroupErrors errors_in(std::span<const std::byte> output) const;
    /// Throws WrongResult.
    void check(std::span<const std::byte> output) const;

private:
    [[nodiscard]] std::uint32_t key_of(std::uint32_t group) const;
    [[nodiscard]] std::uint64_t group_of(std::uint32_t key) const;
    void add_up();

    RawArray<std::uint32_t> keys_;
    RawArray<std::uint32_t> values_;
    RawArray<Group> expected_;
    std::uint64_t key_step_; ///< For sorted keys, each group has a range this wide to itself; else 0.
};

} // namespace gpuwb
