#include "core/measure/aggregation_problem.hpp"

#include "core/model/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <numbers>

namespace gpuwb {
namespace {

constexpr std::uint32_t all_ones = 0xffffffff;

/// One-to-one on 32 bits, and 0 stays 0.
constexpr std::uint32_t scatter(std::uint32_t x) {
    x = (x ^ (x >> 16)) * 0x7feb352dU;
    x = (x ^ (x >> 15)) * 0x846ca68bU;
    return x ^ (x >> 16);
}

constexpr std::uint32_t gather(std::uint32_t x) {
    x = (x ^ (x >> 16)) * 0x43021123U;
    x = (x ^ (x >> 15) ^ (x >> 30)) * 0x1d69e2a5U;
    return x ^ (x >> 16);
}
static_assert(gather(scatter(0x12345678)) == 0x12345678);

/// Draws ranks, from 0, in proportion to 1 / (rank + 1).
class Zipf {
public:
    explicit Zipf(std::uint64_t ranks) : ranks_(ranks) {
        double total = 0;
        for (std::size_t i = 0; i < totals_.size(); ++i) {
            totals_.at(i) = total += 1 / static_cast<double>(i + 1);
        }
        total_ = ranks <= totals_.size() ? totals_.at(ranks - 1)
                                         : std::log(static_cast<double>(ranks) + 0.5) + std::numbers::egamma;
    }

    [[nodiscard]] std::uint64_t draw(std::uint64_t bits) const {
        const double target = static_cast<double>(bits >> 16) * 0x1p-48 * total_;
        // Past the first ranks, the running total is ln(rank + 1/2) plus Euler's constant to within 1e-5.
        auto rank = static_cast<std::uint64_t>(std::exp(target - std::numbers::egamma) - 0.5);
        if (rank < totals_.size() && rank > 0 && totals_.at(rank - 1) >= target) {
            --rank;
        }
        return std::min(rank, ranks_ - 1);
    }

private:
    std::uint64_t ranks_;
    std::array<double, 64> totals_{};
    double total_ = 0;
};

void add_row(Group& group, std::uint64_t value) {
    group.count += 1;
    group.sum += value;
    group.sum_of_squares += value * value;
}

std::string figures_of(const Group& group) {
    return fmt::format("count {}, sum {} and sum of squares {}", group.count, group.sum,
                       group.sum_of_squares);
}

std::string what_became_of(const Group& expected, std::span<const std::byte> output) {
    std::vector<Group> found;
    for (std::uint64_t i = 0; i < output.size() / sizeof(Group); ++i) {
        if (const auto group = element<Group>(output, i); group.key == expected.key) {
            found.push_back(group);
        }
    }
    return fmt::format("key {} should have {}, and {}", expected.key, figures_of(expected),
                       found.empty()       ? "is missing"
                       : found.size() == 1 ? "has " + figures_of(found.front())
                                           : fmt::format("came out {} times, first with {}", found.size(),
                                                         figures_of(found.front())));
}

} // namespace

AggregationProblem::AggregationProblem(std::uint64_t rows, std::uint64_t groups, KeyDistribution distribution,
                                       std::uint64_t seed)
    : keys_(rows), values_(rows), expected_(groups),
      key_step_(distribution == KeyDistribution::sorted ? (1ULL << 32) / groups : 0) {
    const auto keys = keys_.span();
    const auto values = values_.span();
    const Zipf zipf(groups);
    const auto draw = [&](std::uint64_t row, std::uint64_t bits) {
        switch (distribution) {
        case KeyDistribution::zipf:
            return zipf.draw(bits);
        case KeyDistribution::hot:
            return (bits >> 16) % 2 == 0 ? groups - 1 : (bits >> 17) % groups;
        case KeyDistribution::sorted:
            return row * groups / rows;
        default:
            return (bits >> 16) % groups;
        }
    };

    // `keys` holds group numbers until the answer has been added up.
    in_parallel(rows, [&](std::uint64_t begin, std::uint64_t end) {
        for (std::uint64_t row = begin; row < end; ++row) {
            const std::uint64_t bits = random_at(seed, row);
            keys[row] = static_cast<std::uint32_t>(draw(row, bits));
            values[row] = bits & 0xffff;
        }
    });
    // One row for each group, evenly spread, so that none is left out by chance.
    for (std::uint64_t group = 0; group < groups && key_step_ == 0; ++group) {
        keys[group * (rows / groups)] = static_cast<std::uint32_t>(group);
    }
    add_up();
    in_parallel(rows, [&](std::uint64_t begin, std::uint64_t end) {
        for (std::uint64_t row = begin; row < end; ++row) {
            keys[row] = key_of(keys[row]);
        }
    });
}

void AggregationProblem::add_up() {
    const auto numbers = keys_.span();
    const auto values = values_.span();
    const auto groups = expected_.span();
    for (std::uint64_t i = 0; i < groups.size(); ++i) {
        groups[i] = {.key = key_of(static_cast<std::uint32_t>(i))};
    }
    // Threads share out the rows if each can afford sums of its own, and otherwise the groups.
    if (groups.size() > (1 << 20)) {
        in_parallel(
            groups.size(),
            [&](std::uint64_t begin, std::uint64_t end) {
                for (std::uint64_t row = 0; row < numbers.size(); ++row) {
                    if (numbers[row] - begin < end - begin) {
                        add_row(groups[numbers[row]], values[row]);
                    }
                }
            },
            numbers.size() / groups.size());
        return;
    }
    std::mutex merging;
    in_parallel(numbers.size(), [&](std::uint64_t begin, std::uint64_t end) {
        std::vector<Group> own(groups.size());
        for (std::uint64_t row = begin; row < end; ++row) {
            add_row(own[numbers[row]], values[row]);
        }
        const std::lock_guard lock(merging);
        for (std::uint64_t i = 0; i < groups.size(); ++i) {
            groups[i].count += own[i].count;
            groups[i].sum += own[i].sum;
            groups[i].sum_of_squares += own[i].sum_of_squares;
        }
    });
}

// Two of the groups get the keys that a table is most likely to mistake for an empty slot.
std::uint32_t AggregationProblem::key_of(std::uint32_t group) const {
    const std::uint32_t key = scatter(group);
    if (key_step_ == 0) {
        return group == 1 ? all_ones : key == all_ones ? scatter(1) : key;
    }
    return group > 0 && group + 1 == expected().size()
               ? all_ones
               : static_cast<std::uint32_t>(group * key_step_ + (key * key_step_ >> 32));
}

std::uint64_t AggregationProblem::group_of(std::uint32_t key) const {
    if (key_step_ == 0) {
        return key == all_ones ? 1 : gather(key == scatter(1) ? all_ones : key);
    }
    return std::min<std::uint64_t>(key / key_step_, expected().size() - 1);
}

AggregationSpec AggregationProblem::spec(Strategy strategy) const {
    return {.strategy = strategy,
            .keys = keys_.span(),
            .values = values_.span(),
            .max_groups = expected().size()};
}

GroupErrors AggregationProblem::errors_in(std::span<const std::byte> output) const {
    const auto groups = expected();
    // A right row scores 1 and any other 2, so a right group ends at 1.
    std::vector<std::atomic<std::uint32_t>> scores(groups.size());
    std::atomic<std::uint64_t> strays = 0;
    std::atomic<std::uint64_t> stray_key = 0;
    in_parallel(output.size() / sizeof(Group), [&](std::uint64_t begin, std::uint64_t end) {
        for (std::uint64_t i = begin; i < end; ++i) {
            const auto found = element<Group>(output, i);
            const std::uint64_t number = group_of(static_cast<std::uint32_t>(found.key));
            if (number < groups.size() && groups[number].key == found.key) {
                scores[number].fetch_add(found == groups[number] ? 1 : 2, std::memory_order_relaxed);
            } else {
                ++strays;
                stray_key = found.key;
            }
        }
    });
    GroupErrors errors;
    for (std::uint64_t number = 0; number < groups.size(); ++number) {
        if (scores[number] != 1 && errors.wrong++ == 0) {
            errors.example = what_became_of(groups[number], output);
        }
    }
    if (strays > 0 && errors.wrong == 0) {
        errors.example = fmt::format("key {} came out, and is not in the input", stray_key.load());
    }
    errors.wrong += strays;
    return errors;
}

void AggregationProblem::check(std::span<const std::byte> output) const {
    if (const GroupErrors errors = errors_in(output); errors.wrong > 0) {
        throw WrongResult(fmt::format("{} of {} came out wrong; for example, {}", errors.wrong,
                                      counted(expected().size(), "group"), errors.example));
    }
}

} // namespace gpuwb
