#include "backends/aggregation/pipeline.hpp"

#include "core/model/text.hpp"
#include "core/model/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace gpuwb::aggregation {
namespace {

constexpr u32 word_bytes = sizeof(u32);
// Sees nearly every key of a table that fits on chip.
constexpr u32 most_sample_rows = 32768;
static_assert(most_sample_rows < 1U << 16, "sample.cl multiplies two numbers below this in 32 bits");
// With less to do than this, a block spends its time on clearing and merging its table.
constexpr u32 least_block_rows = 4096;

u32 scatter_bytes(u32 threads) {
    return scatter_words * word_bytes + threads * 4 * scatter_quads * u32{sizeof(u32) + sizeof(u16)};
}

u32 bits_for(std::uint64_t count) {
    return static_cast<u32>(std::bit_width(std::max<std::uint64_t>(count, 2) - 1));
}

/// The fewest that give the blocks nearly equal numbers of partitions. Each further bit halves the stretches
/// that the scatter writes, and costs it about a seventh more.
u32 bits_to_occupy(std::uint64_t blocks) {
    u32 bits = bits_for(blocks * 7 / 8);
    while (8 * (1ULL << bits) < 7 * blocks * (((1ULL << bits) - 1) / blocks + 1)) {
        ++bits;
    }
    return bits;
}

std::string partitions_text(const Outcome& outcome) {
    const u32 bits = outcome[at_first_bits] + outcome[at_second_bits];
    std::string text = fmt::format("{} partitions in {}", 1U << bits,
                                   outcome[at_second_bits] == 0    ? "one pass"
                                   : bits <= outcome[at_fine_bits] ? "two passes after one count"
                                                                   : "two passes");
    if (outcome[at_splits] > 0) {
        text += ", halved " + counted(outcome[at_splits], "time") + " to fit on chip";
    }
    if (outcome[at_overflowed] != 0) {
        return text + ", after the table that the sample called for overflowed";
    }
    return outcome[at_hot_count] > 0 ? text + ", and " + counted(outcome[at_hot_count], "hot key") + " apart"
                                     : text;
}

} // namespace

Shape shape_for(DeviceKind kind, u32 units, u32 most_threads, std::uint64_t chip_bytes) {
    // A card's shared memory is taken from its first-level cache, which loads on their way need too.
    Shape shape{.units = units,
                .chip_bytes = static_cast<u32>(std::min<std::uint64_t>(chip_bytes, 192 * kib))};
    if (shape.chip_bytes < 24 * kib) {
        throw Unsupported("the aggregation needs 24 KiB of shared memory for a block");
    }
    shape.narrow_threads = std::min(most_threads, kind == DeviceKind::cpu ? 256U : 1024U);
    while (scatter_bytes(shape.narrow_threads) > shape.chip_bytes) {
        shape.narrow_threads = (shape.narrow_threads - 1) / 128 * 128;
    }
    // A CPU runs a block's threads one after the other, and would stride through the input once for each.
    // One thread also keeps PoCL 3.1 from running the wide kernels' loops over set bits too often.
    if (kind != DeviceKind::cpu) {
        shape.resident_threads = 1024;
        shape.wide_threads = std::min(most_threads, 1024U);
    }
    return shape;
}

Pipeline::Pipeline(const AggregationSpec& spec, const Shape& shape)
    : strategy_(spec.strategy), memory_(memory_of(spec.strategy, spec.keys.size(), spec.max_groups)) {
    const auto rows = static_cast<u32>(spec.keys.size());
    const auto blocks_for = [&](u32 threads, std::uint64_t most) {
        const std::uint64_t filling =
            std::uint64_t{shape.units} * std::max(shape.resident_threads / threads, 1U);
        return static_cast<u32>(std::clamp<std::uint64_t>(most, 1, filling));
    };
    const auto over_rows = [&](u32 threads) {
        return spec.blocks > 0 ? spec.blocks : blocks_for(threads, rows / least_block_rows);
    };
    const u32 wide = shape.wide_threads;
    const u32 narrow = shape.narrow_threads;
    const bool chained = strategy_ == Strategy::locked_chain || strategy_ == Strategy::unfenced;

    sizes_ = {
        .rows = rows,
        .output_groups = static_cast<u32>(spec.max_groups),
        .table_slots = static_cast<u32>(memory_.table_slots),
        .always_partition = strategy_ == Strategy::partitioned ? 1U : 0U,
        .chip_words = static_cast<u32>(
            std::min<std::uint64_t>(shape.chip_bytes, chained ? 32 * kib : shape.chip_bytes) / word_bytes),
        // A CPU's thread may lose its core while it holds a lock.
        .lock_tries = shape.resident_threads == 1 ? 1U << 28 : 1U << 20,
        .blocks = over_rows(wide)};
    if (takes_sample(strategy_)) {
        sizes_.sample_rows = std::min(rows, most_sample_rows);
        sizes_.sample_slots = (sizes_.sample_rows + 2) / 2 * 4;
        sizes_.most_bits = std::clamp<u32>(bits_for(rows / 256), most_digit_bits, 2 * most_digit_bits);
        sizes_.least_bits = std::min(bits_to_occupy(over_rows(wide)), sizes_.most_bits);
        // A block's rows must far outnumber its counters.
        const u32 counters = std::min(scatter_bytes(narrow) / word_bytes - sketch_registers - hot_slots,
                                      rows / sizes_.blocks / 32);
        sizes_.fine_bits = std::min(bits_for(counters + 1) - 1, sizes_.most_bits);
        sizes_.fine_bits = sizes_.fine_bits > most_digit_bits ? sizes_.fine_bits : 0;
    }

    const u32 table_bytes = sizes_.chip_words * word_bytes;
    const u32 counter_bytes = std::min<u32>(table_bytes, 20 * kib);
    const u32 table_blocks = blocks_for(wide, sizes_.table_slots / 1024);
    const u32 sample_blocks = blocks_for(wide, sizes_.sample_rows / 1024);
    const Step shared{"aggregate_shared", over_rows(wide), wide, table_bytes};
    const Step parts{"aggregate_parts", over_rows(wide), wide, table_bytes};
    if (takes_sample(strategy_) && shape.fused) {
        steps_ = {{"sample_and_choose", sample_blocks, wide, counter_bytes},
                  shared,
                  {"write_and_partition", over_rows(narrow), narrow,
                   std::max(scatter_bytes(narrow), counter_bytes)},
                  parts};
        return;
    }
    steps_.push_back({"reset", blocks_for(wide, sizes_.sample_slots / 2048), wide});
    if (takes_sample(strategy_)) {
        steps_.push_back({"sample", sample_blocks, wide, counter_bytes});
    }
    steps_.push_back({"choose", table_blocks, wide, word_bytes});
    if (chained) {
        steps_.push_back({strategy_ == Strategy::unfenced ? "aggregate_unfenced" : "aggregate_locked",
                          over_rows(wide), narrow, table_bytes});
        return;
    }
    steps_.push_back(strategy_ == Strategy::global_atomic ? Step{"aggregate_global", over_rows(wide), wide}
                                                          : shared);
    steps_.push_back({"write_dense", table_blocks, wide});
    if (takes_sample(strategy_)) {
        const u32 count_words =
            (1U << std::max<u32>(sizes_.fine_bits, most_digit_bits)) + sketch_registers + hot_slots;
        // Each of these ends at once if the state says that it is not needed.
        steps_.insert(steps_.end(), {{"count_first", over_rows(wide), wide, count_words * word_bytes},
                                     {"place_first", 1, wide, counter_bytes},
                                     {"scatter_first", over_rows(narrow), narrow, scatter_bytes(narrow)},
                                     {"count_second", over_rows(wide), wide, counter_bytes},
                                     {"place_second", over_rows(wide), wide, counter_bytes},
                                     {"scatter_second", over_rows(narrow), narrow, scatter_bytes(narrow)},
                                     parts});
    }
}

std::vector<std::uint64_t> Pipeline::buffer_bytes() const {
    const std::uint64_t column = (std::uint64_t{sizes_.rows} + 4) * word_bytes;
    const std::uint64_t moved = memory_.moved_rows + 4;
    return {column,
            column,
            (at_sample_table + 2 * std::uint64_t{sizes_.sample_slots}) * word_bytes,
            (at_second_cursors + (std::uint64_t{2} << sizes_.most_bits) + 1) * word_bytes,
            memory_.table_slots * sizeof(Group),
            moved * sizeof(u32),
            moved * sizeof(u16),
            moved * sizeof(u32),
            moved * sizeof(u16),
            sizes_.output_groups * sizeof(Group)};
}

std::string Pipeline::method(const Outcome& outcome) const {
    std::string text = "a hash table per block on chip, merged";
    if (strategy_ == Strategy::global_atomic) {
        text = "one hash table in device memory";
    } else if (strategy_ == Strategy::locked_chain || strategy_ == Strategy::unfenced) {
        text = fmt::format("chained tables with spin locks in {}, merged{}",
                           counted(steps_.back().blocks, "block"),
                           strategy_ == Strategy::unfenced ? " without fences" : "");
    } else if (takes_sample(strategy_) && (outcome[at_partitioned] | outcome[at_overflowed]) != 0) {
        text = partitions_text(outcome);
    } else if (outcome[at_shared_bits] > 0) {
        text = "a hash table per block on chip for half of the keys, merged";
    } else if (outcome[at_replicas] > 1) {
        text = fmt::format("a hash table per block on chip with {} copies of each group, merged",
                           outcome[at_replicas]);
    }
    const auto buffers = buffer_bytes();
    return with_memory(text, std::reduce(buffers.begin(), buffers.end()));
}

std::uint64_t Pipeline::output_bytes(const Outcome& outcome) const {
    if (outcome[at_gave_up] != 0) {
        throw Unsupported(fmt::format(
            "a thread did not get a lock in {} tries, so this device does not run spin locks fairly",
            sizes_.lock_tries));
    }
    if (outcome[at_overflowed] != 0 && !takes_sample(strategy_)) {
        throw WrongResult(fmt::format("a table for {} keys overflowed", sizes_.output_groups));
    }
    // The duplicates that a race makes are for the reader to count.
    return dense_bytes(strategy_ == Strategy::unfenced
                           ? std::min(outcome[at_group_count], sizes_.output_groups)
                           : outcome[at_group_count],
                       sizes_.output_groups);
}

} // namespace gpuwb::aggregation
