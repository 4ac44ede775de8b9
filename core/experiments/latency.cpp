#include "core/experiments/catalogue.hpp"
#include "core/experiments/latency_modes.hpp"

#include <bit>

namespace gpuwb {
namespace {

using Words = std::vector<std::string>;

Words ways() {
    return {"warm", "empty", "flushed", "profiled", "spinning", "blocking"};
}

Words all_modes() {
    Words modes = ways();
    modes.insert(modes.begin() + 1, "first-use");
    modes.insert(modes.end(), {"batched", "graph", "cold", "crossover", "chase"});
    return modes;
}

Words default_modes(const Scope& scope) {
    Words modes = scope.settings.contains("depth") ? Words{"batched", "graph"}
                  : scope.curated()                ? all_modes()
                                                   : Words{"warm", "first-use"};
    std::erase(modes, scope.on_cuda() ? "flushed" : "graph");
    std::erase_if(modes, [&](const std::string& mode) {
        return !scope.in_depth() && (mode == "cold" || mode == "crossover" || mode == "chase");
    });
    return modes;
}

std::vector<std::uint64_t> default_sizes(const Scope& scope, const std::string& mode) {
    const std::uint64_t roomy = std::bit_floor(scope.roomy_bytes());
    if (mode == "warm" || mode == "first-use") {
        return geometric(4 * kib, std::min(scope.by_preset(64 * mib, 256 * mib, gib), roomy),
                         scope.by_preset(32, 16, 4));
    }
    if (mode == "chase") {
        return geometric(16 * kib, std::min(scope.by_preset(256 * mib, 512 * mib, gib), roomy),
                         scope.by_preset(4, 2, 2));
    }
    return mode == "crossover"
               ? geometric(256, scope.by_preset(mib, 16 * mib, 16 * mib), scope.by_preset(4, 2, 2))
               : std::vector{4 * kib};
}

std::vector<Params> points(const Scope& scope) {
    std::vector<Params> all;
    for (const auto& mode : scope.choices("mode", default_modes(scope))) {
        if (mode == "cold") {
            all.push_back({{"mode", mode}});
        } else if (mode == "batched" || mode == "graph") {
            for (const auto depth : scope.amounts("depth", geometric(1, 256, scope.in_depth() ? 4 : 16))) {
                all.push_back({{"mode", mode}, {"depth", depth}});
            }
        } else {
            for (const auto size : scope.amounts("size", default_sizes(scope, mode))) {
                all.push_back({{"mode", mode}, {"size", size}});
            }
        }
    }
    return all;
}

Footprint footprint(const Params& params) {
    const std::uint64_t size = amount_if_any(params, "size").value_or(4);
    const std::string& mode = choice(params, "mode");
    if (mode == "chase" || mode == "crossover") {
        return {.device_buffers = {size}, .host_bytes = size * (mode == "chase" ? 1 : 4) + size / 32};
    }
    return {.device_buffers = {size, size}};
}

Measurement measure(const Params& params, Bench& bench) {
    const std::string& mode = choice(params, "mode");
    const auto how = mode == "batched" || mode == "graph" ? measure_batch
                     : mode == "cold"                     ? measure_cold_start
                     : mode == "crossover"                ? measure_crossover
                     : mode == "chase"                    ? measure_chase
                                                          : measure_launch;
    return how(params, bench);
}

Subject of(Words metrics, Words modes, Words x = {"size"}, Pick pick = Pick::all) {
    return {.metrics = std::move(metrics),
            .filter = {{"mode", std::move(modes)}},
            .x = std::move(x),
            .pick = pick};
}

Subject smallest(Words metrics, Words modes) {
    return of(std::move(metrics), std::move(modes), {"size"}, Pick::smallest);
}

std::vector<View> views() {
    return {
        {.title = "Round trip",
         .question = "How long does it take to launch a kernel?",
         .caption = "From the enqueue call until the host sees the kernel done. A first-use line that rises "
                    "to several times the warm one means that the driver allocates a buffer only when it is "
                    "first used.",
         .subject = of({"round_trip"}, {"warm", "first-use"}),
         .log_y = true},
        {.title = "Enqueue",
         .question = "How long does a launch hold up the host?",
         .caption =
             "The time inside the call that queues the kernel, during which the host does nothing else.",
         .subject = of({"enqueue"}, {"warm", "first-use"}),
         .log_y = true},
        {.title = "Ways",
         .question = "Which way of launching is fastest?",
         .caption = "The round trip of one kernel, launched and waited for in different ways, and of an "
                    "empty one. A thin "
                    "line spans 80% of the samples.",
         .kind = ViewKind::bars,
         .subject = smallest({"round_trip"}, ways())},
        {.title = "Tail",
         .question = "How slow are the slowest launches?",
         .caption = "Every warm round trip. The tail on the right is what a real-time loop has to allow for. "
                    "An outlier takes over three "
                    "times the median.",
         .kind = ViewKind::distribution,
         .subject = smallest({"round_trip"}, {"warm"})},
        {.title = "Stages",
         .question = "Where does a launch's time go?",
         .caption = "OpenCL's own stamps on a profiled launch: queued to submitted, submitted to started, "
                    "and started to ended.",
         .kind = ViewKind::stack,
         .subject = smallest({"queued", "submitted", "device_time"}, {"profiled"}),
         .api = "OpenCL"},
        {.title = "Batches",
         .question = "What does queueing many launches save?",
         .caption =
             "The cost of each launch when many are queued before one wait, one by one or as a CUDA graph.",
         .subject = of({"round_trip"}, {"batched", "graph"}, {"depth"})},
        {.title = "Cold",
         .question = "What does a new process pay first?",
         .caption = "What a new process pays once. A driver may have the built kernel in its cache on disk, "
                    "and CUDA loads a kernel's "
                    "code in its first launch.",
         .kind = ViewKind::bars,
         .subject = of({"driver_start", "context", "build", "round_trip"}, {"cold"}, {})},
        {.title = "Crossover",
         .question = "From what size does the device beat one host core?",
         .caption = "Sixteen rounds of a hash on each word: with upload and download on the device, or in a "
                    "plain loop on one core of "
                    "the host. The device pays from where the lines cross.",
         .subject = of({"round_trip", "host_loop"}, {"crossover"}),
         .log_y = true},
        {.title = "Memory",
         .question = "How long does one load from memory take?",
         .caption = "One load after another, each depending on the last. Each step up is a cache that the "
                    "working set has outgrown.",
         .subject = of({"load_latency"}, {"chase"})}};
}

} // namespace

Experiment latency_experiment() {
    const auto time = [](const char* id, const char* label) {
        return MetricInfo{id, label, Unit::seconds, Better::lower};
    };
    return {
        .id = "latency",
        .title = "Latency",
        .question = "How long does it take to launch a kernel?",
        .parameters =
            {{.name = "mode",
              .label = "Mode",
              .help = "the way of launching, or the question asked; the manual describes each",
              .choices = all_modes()},
             {.name = "size",
              .label = "Size",
              .help = "the buffer that the kernel writes one word to; for crossover and chase, the data",
              .unit = Unit::bytes,
              .min = 4,
              .max = 1024 * gib},
             {.name = "depth",
              .label = "Batch depth",
              .help = "batched and graph: launches before each wait",
              .max = 65536,
              .in_words = "depth {}"}},
        .metrics = {time("enqueue", "Enqueue call"), time("round_trip", "Round trip"),
                    time("device_time", "Device time"), time("queued", "Queued"),
                    time("submitted", "Submitted"), time("driver_start", "Driver start"),
                    time("context", "Context"), time("build", "Build"), time("host_loop", "Host loop"),
                    time("load_latency", "Load latency")},
        .views = views(),
        .headlines = {{"Launch round trip", smallest({"round_trip"}, {"warm"})},
                      {"Memory latency", of({"load_latency"}, {"chase"}, {"size"}, Pick::largest)}},
        .points = points,
        .footprint = footprint,
        .measure = measure,
    };
}

} // namespace gpuwb
