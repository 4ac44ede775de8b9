#include "core/measure/aggregation_problem.hpp"

#include "backends/api/backend.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpuwb {
namespace {

/// One-to-one on 32 bits, and 0 stays 0.
constexpr std::uint32_t scatter(std::uint32_t x) {
    x = (x ^ (x >> 16)) * 0x7feb352dU;
    x = (x ^ (x >> 15)) * 0x846ca68bU;
    return x ^ (x >> 16);
}

/// Groups 0 and 1 get the two keys that a table is most likely to mistake for an empty slot.
constexpr std::uint32_t key_of(std::uint32_t group) {
    constexpr std::uint32_t all_ones = 0xffffffff;
    const std::uint32_t key = scatter(group);
    return group == 1 ? all_ones : key == all_ones ? scatter(1) : key;
}

/// Running totals of 1/rank.
std::vector<double> zipf_totals(std::uint64_t groups) {
    std::vector<double> totals(groups);
    double total = 0;
    for (std::uint64_t i = 0; i < groups; ++i) {
        total += 1 / static_cast<double>(i + 1);
        totals[i] = total;
    }
    return totals;
}

std::uint64_t draw_zipf(const std::vector<double>& totals, std::uint64_t bits) {
    const double target = static_cast<double>(bits >> 16) * 0x1p-48 * totals.back();
    return std::ranges::lower_bound(totals, target) - totals.begin();
}

std::string text_of(const Group& group) {
    return fmt::format("key {} with count {}, sum {} and sum of squares {}", group.key, group.count,
                       group.sum, group.sum_of_squares);
}

} // namespace

AggregationProblem make_aggregation(std::uint64_t rows, std::uint64_t groups, KeyDistribution distribution) {
    AggregationProblem problem{RawArray<std::uint32_t>(rows), RawArray<std::uint32_t>(rows),
                               std::vector<Group>(groups)};
    const auto keys = problem.keys.span();
    const auto values = problem.values.span();
    const bool zipf = distribution == KeyDistribution::zipf;
    const auto totals = zipf_totals(zipf ? groups : 0);

    // `keys` holds group numbers until the answer has been added up.
    in_parallel(rows, [&](std::uint64_t begin, std::uint64_t end) {
        for (std::uint64_t row = begin; row < end; ++row) {
            const std::uint64_t bits = random_at(6, row);
            keys[row] = static_cast<std::uint32_t>(zipf ? draw_zipf(totals, bits) : (bits >> 16) % groups);
            values[row] = bits & 0xffff;
        }
    });
    // One row for each group, evenly spread, so that none is left out by chance.
    for (std::uint64_t group = 0; group < groups; ++group) {
        keys[group * (rows / groups)] = static_cast<std::uint32_t>(group);
    }
    for (std::uint64_t row = 0; row < rows; ++row) {
        Group& group = problem.expected[keys[row]];
        const std::uint64_t value = values[row];
        keys[row] = key_of(keys[row]);
        group.key = keys[row];
        group.count += 1;
        group.sum += value;
        group.sum_of_squares += value * value;
    }
    std::ranges::sort(problem.expected, {}, &Group::key);
    return problem;
}

void check_groups(const std::vector<Group>& expected, std::span<const std::byte> output) {
    if (output.size() != expected.size() * sizeof(Group)) {
        throw WrongResult(
            fmt::format("{} groups came out, not {}", output.size() / sizeof(Group), expected.size()));
    }
    std::vector<Group> found(expected.size());
    for (std::uint64_t i = 0; i < found.size(); ++i) {
        found[i] = element<Group>(output, i);
    }
    std::ranges::sort(found, {}, &Group::key);
    if (const auto [wrong, right] = std::ranges::mismatch(found, expected); wrong != found.end()) {
        throw WrongResult(fmt::format("found {}; expected {}", text_of(*wrong), text_of(*right)));
    }
}

} // namespace gpuwb
