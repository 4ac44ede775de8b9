#include "core/experiments/interference/interference.hpp"

#include "core/measure/interleaving.hpp"

namespace gpuwb::interference {
namespace {

std::vector<Params> plan(const Scope& scope) {
    std::vector<LoadKind> loads = all_values<LoadKind>();
    if (scope.on_cpu()) {
        std::erase(loads, LoadKind::gpu);
    }
    std::vector<Params> all;
    for (const LoadKind load : scope.values(key::load, loads)) {
        for (const Work work : scope.values(key::workload, all_values<Work>())) {
            all.push_back({key::load(load), key::workload(work)});
        }
    }
    return all;
}

Footprint footprint(const Params& params, const DeviceInfo& /*device*/) {
    return {.host_bytes = key::workload.of(params) == Work::launch ? 0 : 256 * mib};
}

double sampling_seconds(const Params& /*params*/, const SamplingPolicy& policy) {
    return interleaving_seconds(policy);
}

PointFacts facts(const Result& /*result*/) {
    return {.leading_metric = metric::slowdown,
            .timer = Timer::host,
            .run_to_run = 1.5,
            .run_to_run_on_cpu = run_to_run_from_rest,
            .starts_own_load = true};
}

View view_of(const char* title, LoadKind load, const std::string& what) {
    return {
        .title = title,
        .question = "How much does " + std::string(label_of(load)) + " load slow it down?",
        .caption =
            "Time per operation beside " + what +
            ", divided by the time without it. The thin line is the 95% interval. Where that includes 1×, "
            "no effect was shown, and the bar is pale.",
        .kind = ViewKind::bars,
        .subject = {.metrics = {metric::slowdown}, .filter = {key::load.is(load)}},
        .log_y = true};
}

} // namespace

Experiment experiment() {
    return {
        .id = test_id,
        .title = "Interference",
        .question = "How much does other work on the machine slow it down?",
        .on_request = true,
        .method_id = "interference-1",
        .parameters = {{.name = key::load.name,
                        .label = "Load",
                        .help = "what the workbench starts beside the workload",
                        .choices = all_names<LoadKind>()},
                       {.name = key::workload.name,
                        .label = "Workload",
                        .help = "a launch, a pageable upload, a read of device memory or a matrix product",
                        .choices = all_names<Work>()}},
        .metrics = {{metric::slowdown, "Slowdown", Unit::ratio, Better::lower},
                    {metric::quiet, "Alone", Unit::seconds, Better::lower},
                    {metric::loaded, "Beside the load", Unit::seconds, Better::lower}},
        .views = {view_of("CPU load", LoadKind::cpu, "two busy loops of ours on each core"),
                  view_of("Memory load", LoadKind::memory, "our threads copying memory on all cores but one"),
                  view_of("Disk load", LoadKind::disk,
                          "our reads of a file at random, as a search indexer makes"),
                  view_of("GPU load", LoadKind::gpu,
                          "a second process of ours multiplying matrices on the card")},
        .headlines = {{.title = "Worst slowdown", .subject = {.metrics = {metric::slowdown}}, .worst = true}},
        .points = plan,
        .footprint = footprint,
        .measure = measure,
        .seconds = sampling_seconds,
        .facts = facts,
        .explain = explain,
    };
}

} // namespace gpuwb::interference
