#include "core/experiments/latency/latency.hpp"

namespace gpuwb::latency {
namespace {

using Words = std::vector<std::string>;

PointFacts facts(const Result& result) {
    PointFacts facts{.leading_metric = metric::round_trip, .timer = Timer::host};
    switch (key::mode.find(result.point.params).value_or(Mode::warm)) {
    case Mode::cold:
    case Mode::first_use:
    case Mode::blocking:
        facts.run_to_run = facts.run_to_run_on_cpu = run_to_run_from_rest;
        return facts;
    case Mode::batched:
        facts.run_to_run = run_to_run_of_host_calls;
        return facts;
    case Mode::graph:
        // On an H200, a graph of 256 launches takes 12% longer beside a context that is 3% busy.
        facts.slowed_by_any_rival = key::depth.find(result.point.params) > 1;
        return facts;
    case Mode::crossover:
        facts.run_to_run = run_to_run_when_staged;
        facts.run_to_run_on_cpu = run_to_run_of_cpu_arithmetic;
        return facts;
    case Mode::chase:
        // A working set at the edge of a cache fits it in some runs only.
        return {.leading_metric = metric::load_latency,
                .timer = Timer::device,
                .is_part_of_operation = true,
                .run_to_run = 1.1,
                .run_to_run_on_cpu = run_to_run_of_cpu_arithmetic};
    default:
        return facts;
    }
}

/// Published round trips reach 43 µs on Linux, 100 µs on Windows and 196 µs on Mesa.
std::optional<Expectation> expected_launch(const Session& /*session*/, const DeviceInfo& /*device*/,
                                           const Result& result) {
    // With a large buffer, the time is the kernel's and not the launch's.
    return key::size.find(result.point.params) > mib ? std::nullopt : std::optional(Expectation{300e-6});
}

/// A GPU's load from memory takes 0.2 to 0.8 µs at its full clock.
std::optional<Expectation> expected_load(const Session& /*session*/, const DeviceInfo& /*device*/,
                                         const Result& /*result*/) {
    return Expectation{3e-6};
}

Subject of(Words metrics, std::initializer_list<Mode> modes, Words x = {key::size.name},
           Pick pick = Pick::all) {
    return {
        .metrics = std::move(metrics), .filter = {key::mode.among(modes)}, .x = std::move(x), .pick = pick};
}

Subject smallest(Words metrics, std::initializer_list<Mode> modes) {
    return of(std::move(metrics), modes, {key::size.name}, Pick::smallest);
}

std::vector<View> views() {
    return {
        {.title = "Round trip",
         .question = "How long does it take to launch a kernel?",
         .caption = "From the enqueue call until the host sees the kernel done. A first-use line that rises "
                    "to several times the warm one means that the driver allocates a buffer only when it is "
                    "first used.",
         .subject = of({metric::round_trip}, {Mode::warm, Mode::first_use}),
         .log_y = true},
        {.title = "Enqueue",
         .question = "How long does a launch hold up the host?",
         .caption =
             "The time inside the call that queues the kernel, during which the host does nothing else.",
         .subject = of({metric::enqueue}, {Mode::warm, Mode::first_use}),
         .log_y = true},
        {.title = "Ways to launch",
         .question = "Which way of launching is fastest?",
         .caption = "The round trip of one kernel, launched and waited for in different ways, and of an "
                    "empty one. A thin "
                    "line spans 80% of the samples.",
         .kind = ViewKind::bars,
         .subject = smallest({metric::round_trip}, {Mode::warm, Mode::empty, Mode::flushed, Mode::profiled,
                                                    Mode::spinning, Mode::blocking})},
        {.title = "Tail",
         .question = "How slow are the slowest launches?",
         .caption = "Every warm round trip. The tail on the right is what a real-time loop has to allow for. "
                    "An outlier takes over three "
                    "times the median.",
         .kind = ViewKind::distribution,
         .subject = smallest({metric::round_trip}, {Mode::warm})},
        {.title = "Stages",
         .question = "Where does a launch's time go?",
         .caption = "OpenCL's own stamps on a profiled launch: queued to submitted, submitted to started, "
                    "and started to ended.",
         .kind = ViewKind::stack,
         .subject = smallest({metric::queued, metric::submitted, metric::device_time}, {Mode::profiled}),
         .needs = Capability::queue_stamps},
        {.title = "Batches",
         .question = "What does queueing many launches save?",
         .caption =
             "The cost of each launch when many are queued before one wait, one by one or as a CUDA graph.",
         .subject = of({metric::round_trip}, {Mode::batched, Mode::graph}, {key::depth.name})},
        {.title = "Cold start",
         .question = "What does a new process pay first?",
         .caption = "What a new process pays once. A driver may have the built kernel in its cache on disk, "
                    "and CUDA loads a kernel's "
                    "code in its first launch.",
         .kind = ViewKind::bars,
         .subject = of({metric::driver_start, metric::context, metric::build, metric::round_trip},
                       {Mode::cold}, {})},
        {.title = "Crossover",
         .question = "From what size does the device beat one host core?",
         .caption = "Sixteen rounds of a hash on each word: with upload and download on the device, or in a "
                    "plain loop on one core of "
                    "the host. The device pays from where the lines cross.",
         .subject = of({metric::round_trip, metric::host_loop}, {Mode::crossover}),
         .log_y = true},
        {.title = "Memory",
         .question = "How long does one load from memory take?",
         .caption = "One load after another, each depending on the last. Each step up is a cache that the "
                    "working set has outgrown.",
         .subject = of({metric::load_latency}, {Mode::chase})}};
}

} // namespace

Experiment experiment() {
    const auto time = [](const char* id, const char* label) {
        return MetricInfo{id, label, Unit::seconds, Better::lower};
    };
    return {
        .id = test_id,
        .title = "Latency",
        .question = "How long does it take to launch a kernel?",
        .method_id = "latency-1",
        .parameters =
            {{.name = key::mode.name,
              .label = "Mode",
              .help = "the way of launching, or the question asked; the manual describes each",
              .choices = all_names<Mode>()},
             {.name = key::size.name,
              .label = "Size",
              .help = "the buffer that the kernel writes one word to; for crossover and chase, the data",
              .unit = Unit::bytes,
              .min = 4,
              .max = 1024 * gib},
             {.name = key::depth.name,
              .label = "Batch depth",
              .help = "batched and graph: launches before each wait",
              .max = 65536,
              .in_words = "depth {}"}},
        .metrics = {time(metric::enqueue, "Enqueue call"),
                    {metric::round_trip, "Round trip", Unit::seconds, Better::lower, true},
                    time(metric::device_time, "Device time"),
                    time(metric::queued, "Queued"),
                    time(metric::submitted, "Submitted"),
                    time(metric::driver_start, "Driver start"),
                    time(metric::context, "Context"),
                    time(metric::build, "Build"),
                    time(metric::host_loop, "Host loop"),
                    time(metric::load_latency, "Load latency")},
        .views = views(),
        .headlines = {{.title = "Launch round trip",
                       .subject = smallest({metric::round_trip}, {Mode::warm}),
                       .expectation = expected_launch,
                       .work = "many small kernels"},
                      {.title = "Memory latency",
                       .subject = of({metric::load_latency}, {Mode::chase}, {key::size.name}, Pick::largest),
                       .expectation = expected_load,
                       .work = "walks through graphs and trees"}},
        .points = plan,
        .footprint = footprint,
        .measure = measure,
        .facts = facts,
        .explain = explain,
        .check_points = [](const Scope& /*scope*/) { return std::vector{warm_launch()}; },
    };
}

} // namespace gpuwb::latency
