#include "core/experiments/catalogue.hpp"
#include "core/measure/aggregation_problem.hpp"
#include "core/measure/bench.hpp"
#include "core/measure/host_aggregation.hpp"
#include "core/measure/transfer_problem.hpp"

#include <fmt/core.h>

#include <bit>

namespace gpuwb {
namespace {

using Words = std::vector<std::string>;
using Amounts = std::vector<std::uint64_t>;

// A group's sum of squares stays below 2^64 up to this many rows, and a block's count below 2^32.
constexpr std::uint64_t most_rows = 0xffffffff;
// Slots are numbered in 32 bits.
constexpr std::uint64_t most_groups = 1 << 30;
constexpr std::uint64_t row_bytes = 2 * sizeof(std::uint32_t);
constexpr std::uint64_t most_upload_bytes = 64 * mib;
constexpr int unfenced_runs = 5;

Words strategies(const Scope& scope) {
    Words usual{"auto", "shared", "global-atomic", "partitioned"};
    if (!scope.curated() || scope.in_depth()) {
        usual.insert(usual.end(), {"locked-chain", "host"});
        if (scope.on_cuda()) {
            usual.emplace_back("sort");
        }
    }
    return scope.choices("strategy", usual);
}

/// The slow strategies get fewer rows, unless the user chose both.
std::uint64_t rows_for(const Scope& scope, const std::string& strategy, std::uint64_t rows) {
    if (scope.settings.contains("rows") && scope.settings.contains("strategy")) {
        return rows;
    }
    const bool chained = strategy == "locked-chain" || strategy == "unfenced";
    return chained ? std::min(rows, mib) : strategy == "host" ? std::min(rows, 4 * mib) : rows;
}

Amounts groups_for(const Scope& scope, const std::string& keys, std::uint64_t rows) {
    if (keys == "distinct") {
        return {rows};
    }
    if (scope.choices("strategy", {}) == Words{"unfenced"}) {
        return scope.amounts("groups", {std::min<std::uint64_t>(rows, 256)});
    }
    const std::uint64_t roomy_groups = std::min(16 * mib, scope.roomy_bytes() / (4 * sizeof(Group)));
    const std::uint64_t largest =
        std::max<std::uint64_t>(1, std::bit_floor(std::min(rows / 16, roomy_groups)));
    return scope.amounts("groups", geometric(16, largest, scope.by_preset(16, 4, 4)));
}

/// One input's points, those on fewer rows last.
void add_points(const Scope& scope, const std::string& keys, std::uint64_t rows, std::uint64_t groups,
                const Words& wanted, std::vector<Params>& all) {
    if (groups > rows) {
        throw InputError(
            fmt::format("{} groups need at least as many rows, and {} has {}; lower groups or raise rows",
                        groups, scope.device->id, rows));
    }
    std::vector<Params> added;
    for (const std::string& strategy : wanted) {
        std::uint64_t own_rows = rows_for(scope, strategy, rows);
        const std::uint64_t own_groups = keys == "distinct" ? own_rows : groups;
        if (own_groups > own_rows && !scope.settings.contains("strategy")) {
            continue;
        }
        own_rows = std::max(own_rows, own_groups);
        const bool has_blocks = strategy != "host" && strategy != "sort";
        const Amounts usual = strategy == "unfenced" ? Amounts{1, 2, 4, 16, 64, 256} : Amounts{0};
        for (const auto blocks : has_blocks ? scope.amounts("blocks", usual) : usual) {
            Params params{{"rows", own_rows}, {"groups", own_groups}, {"keys", keys}, {"strategy", strategy}};
            if (blocks > 0) {
                params["blocks"] = blocks;
            }
            // Several row counts can come down to the same fewer.
            if (own_rows == rows || std::ranges::find(all, params) == all.end()) {
                added.push_back(std::move(params));
            }
        }
    }
    std::ranges::stable_sort(added, std::greater{},
                             [](const Params& params) { return amount(params, "rows"); });
    all.insert(all.end(), added.begin(), added.end());
}

std::vector<Params> points(const Scope& scope) {
    const std::uint64_t wanted =
        1ULL << (scope.on_cpu() ? scope.by_preset(20, 22, 24) : scope.by_preset(24, 26, 28));
    const std::uint64_t default_rows = std::min(wanted, std::bit_floor(scope.roomy_bytes() / row_bytes));
    std::vector<Params> all;
    for (const auto rows : scope.amounts("rows", {default_rows})) {
        for (const auto& keys : scope.choices("keys", {"uniform"})) {
            for (const auto groups : groups_for(scope, keys, rows)) {
                add_points(scope, keys, rows, groups, strategies(scope), all);
            }
        }
    }
    for (const char* keys : {"zipf", "hot", "sorted"}) {
        for (const auto groups : scope.in_depth() ? groups_for(scope, keys, default_rows) : Amounts{}) {
            add_points(scope, keys, default_rows, groups, {"auto"}, all);
        }
    }
    return all;
}

Footprint footprint(const Params& params) {
    const std::uint64_t rows = amount(params, "rows");
    const std::uint64_t groups = amount(params, "groups");
    const auto strategy = choice_as<Strategy>(params, "strategy");
    const std::uint64_t result = groups * sizeof(Group);
    if (strategy == Strategy::host) {
        return {.host_bytes = rows * row_bytes + 8 * result};
    }
    const auto [slots, moved] = memory_of(strategy, rows, groups);
    const std::uint64_t moved_value = strategy == Strategy::sort ? 4 : 2;
    return {.device_buffers = {4 * rows, 4 * rows, slots * sizeof(Group), 4 * moved, 4 * moved,
                               moved_value * moved, moved_value * moved, result},
            .host_bytes = rows * row_bytes + 3 * result};
}

/// The rate at which rows cross the link from pinned memory, by the start of the keys.
Metric upload_metric(const AggregationSpec& spec, Bench& bench) {
    const auto keys = std::as_bytes(spec.keys);
    const TransferSpec transfer{Direction::upload, HostMemory::pinned,
                                keys.first(std::min<std::uint64_t>(keys.size(), most_upload_bytes))};
    const auto workload = bench.prepare(transfer);
    Samples samples{.timings = std::vector<Timing>(7)};
    workload->take(std::span(samples.timings).first(1), 1);
    workload->spoil_output();
    workload->take(samples.timings, 1);
    check_transfer(transfer, bench.output_of(*workload));
    Metric metric =
        throughput_metric(samples, &Timing::round_trip_s,
                          static_cast<double>(transfer.data.size()) / row_bytes, Unit::rows_per_second);
    metric.id = "upload";
    return metric;
}

/// A race has no speed to report, whether it shows or not.
Measurement look_for_race(const AggregationProblem& problem, AggregationSpec spec, Bench& bench) {
    spec.max_groups =
        std::min(4 * spec.max_groups + 1024, most_groups); // room for the keys that come out twice
    const auto workload = bench.prepare(spec);
    Measurement measurement{.span = {bench.instruments().now(), 0}, .settled = true};
    for (int run = 0; run < unfenced_runs; ++run) {
        Timing unused;
        workload->spoil_output();
        workload->take({&unused, 1}, 1);
        problem.check(bench.output_of(*workload));
        measurement.span.end_s = bench.instruments().now();
    }
    measurement.method =
        fmt::format("no corruption appeared in {} runs, which proves nothing", unfenced_runs);
    return measurement;
}

Measurement measure(const Params& params, Bench& bench) {
    const std::uint64_t rows = amount(params, "rows");
    const std::uint64_t groups = amount(params, "groups");
    const auto& problem = bench.input(fmt::format("{} {} {}", rows, groups, choice(params, "keys")), [&] {
        return AggregationProblem(rows, groups, choice_as<KeyDistribution>(params, "keys"));
    });
    AggregationSpec spec = problem.spec(choice_as<Strategy>(params, "strategy"));
    spec.blocks = static_cast<std::uint32_t>(amount_if_any(params, "blocks").value_or(0));
    if (spec.strategy == Strategy::unfenced) {
        return look_for_race(problem, spec, bench);
    }
    auto workload = spec.strategy == Strategy::host ? make_host_aggregation(spec) : bench.prepare(spec);
    Samples samples = bench.sample(*workload, &Timing::device_s, Repeats::as_needed);
    problem.check(bench.output_of(*workload));
    workload.reset();
    samples.measurement.metrics = {
        throughput_metric(samples, &Timing::device_s, static_cast<double>(rows), Unit::rows_per_second)};
    if (spec.strategy == Strategy::automatic && !bench.device().shares_host_memory) {
        samples.measurement.metrics.push_back(upload_metric(spec, bench));
    }
    return samples.measurement;
}

Subject by_groups(Filter filter, Pick pick = Pick::all) {
    return {.metrics = {"throughput"},
            .filter = std::move(filter),
            .x = {"groups"},
            .pick = pick,
            .ceiling = Ceiling::memory};
}

/// `auto` alone on skewed keys has a view of its own.
bool is_among_strategies(const Params& params) {
    return choice_if_any(params, "keys") == "uniform" || choice_if_any(params, "strategy") != "auto";
}

std::vector<View> views() {
    Subject side_by_side = by_groups({});
    side_by_side.keeps = is_among_strategies;
    return {{.title = "By groups",
             .question = "Which hash table is fastest for how many groups?",
             .caption = "Count, sum and sum of squares per key. Few groups make atomics in one table "
                        "collide; many overflow a table in "
                        "shared memory. The limit is what reading the input allows.",
             .subject = side_by_side,
             .log_y = true},
            {.title = "Keys",
             .question = "What do skewed or sorted keys cost?",
             .caption = "The auto strategy. With hot keys, one key has half of the rows.",
             .subject = by_groups({{"strategy", {"auto"}}}),
             .log_y = true},
            {.title = "Upload",
             .question = "What does it cost to bring the rows to the device?",
             .caption =
                 "The auto strategy on rows that are on the device, against their upload from pinned memory.",
             .kind = ViewKind::bars,
             .subject = {
                 .metrics = {"throughput", "upload"}, .filter = {{"keys", {"uniform"}}}, .x = {"groups"}}}};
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
              .help = "auto chooses from a sample; unfenced is wrong on purpose; it and sort need CUDA",
              .choices = all_names<Strategy>()},
             {.name = "keys",
              .label = "Keys",
              .help = "how often each key occurs, and in what order; distinct has as many groups as rows",
              .choices = all_names<KeyDistribution>()},
             {.name = "rows", .label = "Rows", .help = "pairs of a 32-bit key and a value", .max = most_rows},
             {.name = "groups", .label = "Groups", .help = "distinct keys", .max = most_groups},
             {.name = "blocks",
              .label = "Blocks",
              .help = "that share the rows; by default, as many as fill the device",
              .max = 65535}},
        .metrics = {{"throughput", "Throughput", Unit::rows_per_second, Better::higher},
                    {"upload", "Upload", Unit::rows_per_second, Better::higher}},
        .views = views(),
        .headlines = {{"GROUP BY", by_groups({}, Pick::smallest)}},
        .points = points,
        .footprint = footprint,
        .measure = measure,
    };
}

} // namespace gpuwb
