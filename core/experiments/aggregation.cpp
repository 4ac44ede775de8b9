#include "core/experiments/catalogue.hpp"
#include "core/measure/aggregation_problem.hpp"
#include "core/measure/bench.hpp"
#include "core/model/errors.hpp"

#include <fmt/core.h>

#include <bit>

namespace gpuwb {
namespace {

// A group's sum of squares stays below 2^64 up to this many rows, and a block's count below 2^32.
constexpr std::uint64_t most_rows = 0xffffffff;
// Slots are numbered in 32 bits.
constexpr std::uint64_t most_groups = 1 << 30;

std::vector<Params> points(const Scope& scope) {
    const std::uint64_t wanted =
        1ULL << (scope.on_cpu() ? scope.by_preset(20, 22, 24) : scope.by_preset(24, 26, 28));
    const std::uint64_t default_rows =
        std::min(wanted, std::bit_floor(scope.roomy_bytes() / sizeof(std::uint32_t)));
    const std::uint64_t roomy_groups = std::min(16 * mib, scope.roomy_bytes() / (4 * sizeof(Group)));
    std::vector<Params> all;
    for (const auto rows : scope.amounts("rows", {default_rows})) {
        const std::uint64_t largest =
            std::max<std::uint64_t>(1, std::bit_floor(std::min(rows / 16, roomy_groups)));
        for (const auto groups : scope.amounts("groups", geometric(16, largest, scope.by_preset(16, 4, 4)))) {
            if (groups > rows) {
                throw InputError(fmt::format(
                    "{} groups need at least as many rows, and {} has {}; lower groups or raise rows", groups,
                    scope.device->id, rows));
            }
            for (const auto& keys : scope.choices("keys", {"uniform"})) {
                for (const auto& strategy : scope.choices("strategy", all_names<Strategy>())) {
                    all.push_back(
                        {{"rows", rows}, {"groups", groups}, {"keys", keys}, {"strategy", strategy}});
                }
            }
        }
    }
    return all;
}

Footprint footprint(const Params& params) {
    const std::uint64_t column = amount(params, "rows") * sizeof(std::uint32_t);
    const std::uint64_t groups = amount(params, "groups");
    const std::uint64_t table = AggregationSpec{.max_groups = groups}.table_slots() * sizeof(Group);
    return {.device_buffers = {column, column, table, groups * sizeof(Group)},
            .host_bytes = 2 * column + 3 * groups * sizeof(Group)};
}

Measurement measure(const Params& params, Bench& bench) {
    const std::uint64_t rows = amount(params, "rows");
    const std::uint64_t groups = amount(params, "groups");
    const auto& problem = bench.input(fmt::format("{} {} {}", rows, groups, choice(params, "keys")), [&] {
        return make_aggregation(rows, groups, choice_as<KeyDistribution>(params, "keys"));
    });
    const auto workload = bench.prepare(AggregationSpec{.strategy = choice_as<Strategy>(params, "strategy"),
                                                        .keys = problem.keys.span(),
                                                        .values = problem.values.span(),
                                                        .max_groups = groups});
    Samples samples = bench.sample(*workload, &Timing::device_s, Repeats::as_needed);
    check_groups(problem.expected, bench.output_of(*workload));
    samples.measurement.metrics = {
        throughput_metric(samples, &Timing::device_s, static_cast<double>(rows), Unit::rows_per_second)};
    return samples.measurement;
}

} // namespace

Experiment aggregation_experiment() {
    return {
        .id = "aggregation",
        .title = "Aggregation",
        .question = "How fast is GROUP BY, and which hash table suits it?",
        .parameters =
            {{.name = "strategy",
              .label = "Strategy",
              .help = "a table per block in shared memory, or one table in device memory",
              .choices = all_names<Strategy>()},
             {.name = "keys",
              .label = "Keys",
              .help = "how often each key occurs",
              .choices = all_names<KeyDistribution>()},
             {.name = "rows", .label = "Rows", .help = "pairs of a 32-bit key and a value", .max = most_rows},
             {.name = "groups", .label = "Groups", .help = "distinct keys", .max = most_groups}},
        .metrics = {{"throughput", "Throughput", Unit::rows_per_second, Better::higher}},
        .views = {{.title = "By groups",
                   .caption =
                       "Count, sum and sum of squares per key. Few groups make atomics in one table collide; "
                       "many overflow a table in shared memory.",
                   .subject = {.metrics = {"throughput"}, .x = {"groups"}},
                   .log_y = true}},
        .headlines = {{"GROUP BY", {.metrics = {"throughput"}, .x = {"groups"}, .pick = Pick::smallest}}},
        .points = points,
        .footprint = footprint,
        .measure = measure,
    };
}

} // namespace gpuwb
