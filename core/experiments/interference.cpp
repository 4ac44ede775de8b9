#include "core/experiments/borrowing.hpp"
#include "core/measure/interleaving.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

std::vector<std::string> workloads() {
    return {"launch", "upload", "read", "gemm"};
}

std::vector<Params> points(const Scope& scope) {
    std::vector<std::string> loads = all_names<LoadKind>();
    if (scope.on_cpu()) {
        std::erase(loads, name_of(LoadKind::gpu));
    }
    std::vector<Params> all;
    for (const auto& load : scope.choices("load", loads)) {
        for (const auto& workload : scope.choices("workload", workloads())) {
            all.push_back({{"load", load}, {"workload", workload}});
        }
    }
    return all;
}

Footprint footprint(const Params& params) {
    return {.host_bytes = choice(params, "workload") == "launch" ? 0 : 256 * mib};
}

double seconds(const Params& /*params*/, const SamplingPolicy& policy) {
    return interleaving_seconds(policy);
}

/// A point of another test, small enough for many operations to fit each block of a round.
struct Borrowed {
    std::string test;
    Params params;
    std::string size;
};

Borrowed borrowed_for(const std::string& workload, const DeviceInfo& device) {
    const bool small = device.kind == DeviceKind::cpu || device.memory_bytes < 2 * gib;
    if (workload == "launch") {
        return {"latency", {{"mode", "warm"}, {"size", 4 * kib}}};
    }
    if (workload == "gemm") {
        const std::uint64_t side = device.kind == DeviceKind::cpu ? 128 : 1024;
        return {"gemm", square_gemm(side, "fp32", "random"), fmt::format(", fp32 {}³", side)};
    }
    const bool upload = workload == "upload";
    const std::uint64_t size = upload || small ? 32 * mib : 128 * mib;
    return {"bandwidth",
            {{"direction", workload}, {"memory", "pageable"}, {"size", size}},
            fmt::format(", {}{}", format_exact(size, Unit::bytes), upload ? " pageable" : "")};
}

Measurement measure(const Params& params, Bench& bench) {
    const Borrowed borrowed = borrowed_for(choice(params, "workload"), bench.device());
    Rounds rounds;
    const auto sampling = [&](Workload& workload, Reading reading, Repeats repeats) {
        return sample_beside_load(workload, reading, repeats, bench, choice_as<LoadKind>(params, "load"),
                                  rounds);
    };
    Measurement measurement = measure_with(sampling, borrowed.test, borrowed.params, bench);
    std::vector<double> ratios(rounds.quiet_s.size());
    std::ranges::transform(rounds.loaded_s, rounds.quiet_s, ratios.begin(), std::divides{});
    measurement.method += borrowed.size;
    measurement.metrics = {make_metric("slowdown", Unit::ratio, ratios),
                           make_metric("quiet", Unit::seconds, rounds.quiet_s),
                           make_metric("loaded", Unit::seconds, rounds.loaded_s)};
    return measurement;
}

View view_of(const char* title, LoadKind load, const std::string& what) {
    return {.title = title,
            .caption = "Time per operation beside " + what +
                       ", over the time alone. A thin line is the 95% interval; a pale bar's crosses 1×, so "
                       "it shows no effect.",
            .kind = ViewKind::bars,
            .subject = {.metrics = {"slowdown"}, .filter = {{"load", {std::string(name_of(load))}}}},
            .log_y = true};
}

} // namespace

Experiment interference_experiment() {
    return {
        .id = "interference",
        .title = "Interference",
        .question = "How much does other work on the machine slow it down?",
        .on_request = true,
        .parameters = {{.name = "load",
                        .label = "Load",
                        .help = "what the workbench starts beside the workload",
                        .choices = all_names<LoadKind>()},
                       {.name = "workload",
                        .label = "Workload",
                        .help = "a launch, a pageable upload, a read of device memory or a matrix product",
                        .choices = workloads()}},
        .metrics = {{"slowdown", "Slowdown", Unit::ratio, Better::lower},
                    {"quiet", "Alone", Unit::seconds, Better::lower},
                    {"loaded", "Beside the load", Unit::seconds, Better::lower}},
        .views = {view_of("CPU load", LoadKind::cpu, "two busy loops of ours on each core"),
                  view_of("Memory load", LoadKind::memory, "our threads copying memory on all cores but one"),
                  view_of("Disk load", LoadKind::disk,
                          "our reads of a file at random, as a search indexer makes"),
                  view_of("GPU load", LoadKind::gpu,
                          "a second process of ours multiplying matrices on the card")},
        .headlines = {{.title = "Worst slowdown", .subject = {.metrics = {"slowdown"}}, .worst = true}},
        .points = points,
        .footprint = footprint,
        .measure = measure,
        .seconds = seconds,
    };
}

} // namespace gpuwb
