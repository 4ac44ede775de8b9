#include "core/experiments/borrowing.hpp"
#include "core/measure/pacing.hpp"
#include "core/measure/statistics.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

constexpr double sustained_rest_s = 1;
constexpr double ramp_length_s = 0.4;

void add_idle_points(const Scope& scope, std::vector<Params>& all) {
    using Gaps = std::vector<std::uint64_t>;
    const Gaps gaps = scope.by_preset(Gaps{0, 1, 10, 100, 1000}, Gaps{0, 1, 3, 10, 30, 100, 300, 1000, 3000},
                                      Gaps{0, 1, 3, 10, 30, 100, 300, 1000, 3000, 10000});
    for (const auto gap : scope.amounts("gap_ms", gaps)) {
        for (const auto& host : scope.choices("host", all_names<HostWait>())) {
            all.push_back({{"phase", "idle"}, {"gap_ms", gap}, {"host", host}});
        }
    }
}

void add_load_points(const Scope& scope, const std::string& phase, const std::string& type,
                     std::vector<Params>& all) {
    if (phase == "ramp") {
        for (const auto rest : scope.amounts("rest", {scope.by_preset<std::uint64_t>(2, 10, 30)})) {
            all.push_back({{"phase", phase}, {"type", type}, {"rest", rest}});
        }
        return;
    }
    for (const auto seconds : scope.amounts("seconds", {scope.by_preset<std::uint64_t>(3, 15, 60)})) {
        for (const auto& fill : scope.choices("fill", {"random", "zeros"})) {
            all.push_back({{"phase", phase}, {"type", type}, {"fill", fill}, {"seconds", seconds}});
        }
    }
}

std::vector<Params> points(const Scope& scope) {
    std::vector<Params> all;
    for (const auto& phase : scope.choices("phase", {"idle", "ramp", "sustained"})) {
        if (phase == "idle") {
            add_idle_points(scope, all);
            continue;
        }
        for (const auto& type : scope.choices("type", {scope.on_cuda() ? "fp16" : "fp32"})) {
            add_load_points(scope, phase, type, all);
        }
    }
    return all;
}

double gap_s(const Params& params) {
    return static_cast<double>(amount(params, "gap_ms")) / 1e3;
}

LoadProfile profile_of(const Params& params) {
    if (choice(params, "phase") == "ramp") {
        return {static_cast<double>(amount(params, "rest")), ramp_length_s, 0.005};
    }
    const auto seconds = static_cast<double>(amount(params, "seconds"));
    return {sustained_rest_s, seconds, std::max(0.05, seconds / 300)};
}

double seconds(const Params& params, const SamplingPolicy& policy) {
    if (choice(params, "phase") == "idle") {
        return gap_s(params) * static_cast<double>(gap_samples(policy, gap_s(params)));
    }
    return profile_of(params).rest_s + profile_of(params).length_s;
}

/// The ramp's product is small, so that it is resolved in time and stays clear of the power cap.
std::uint64_t side_for(const DeviceInfo& device, bool ramp) {
    if (device.kind == DeviceKind::cpu) {
        return ramp ? 128 : 256;
    }
    return ramp ? 1024 : device.shares_host_memory || device.memory_bytes < 2 * gib ? 2048 : 4096;
}

Footprint footprint(const Params& params) {
    return {.host_bytes = choice(params, "phase") == "sustained" ? 320 * mib : 0};
}

Measurement measure_idle(const Params& params, Bench& bench) {
    const auto sampling = [&](Workload& workload, Reading, Repeats) {
        return sample_after_gaps(workload, bench, gap_s(params), choice_as<HostWait>(params, "host"));
    };
    Measurement measurement = measure_with(sampling, "latency", {{"mode", "warm"}, {"size", 4 * kib}}, bench);
    // The device's timer is around a second launch, which follows no gap.
    std::erase_if(measurement.metrics, [](const Metric& metric) { return metric.id == "device_time"; });
    return measurement;
}

/// Adds a metric of the windows for which `value` gives one.
template <class Value>
void add_series(Measurement& measurement, const char* id, Unit unit, const std::vector<Window>& windows,
                Value value) {
    Metric metric{id, unit};
    for (const Window& window : windows) {
        if (const double sample = value(window); sample > 0) {
            metric.samples.push_back(sample);
            metric.times_s.push_back(window.end_s);
        }
    }
    if (!metric.samples.empty()) {
        metric.summary = summarise(metric.samples);
        measurement.metrics.push_back(std::move(metric));
    }
}

Measurement measure_load(const Params& params, Bench& bench) {
    const bool ramp = choice(params, "phase") == "ramp";
    const std::uint64_t side = side_for(bench.device(), ramp);
    std::vector<Window> windows;
    const auto sampling = [&](Workload& workload, Reading, Repeats) {
        return sample_over_time(workload, bench, profile_of(params), windows);
    };
    Measurement measurement = measure_with(
        sampling, "gemm", square_gemm(side, choice(params, "type"), ramp ? "random" : choice(params, "fill")),
        bench);
    measurement.method += fmt::format(", {}³", side);
    for (const Window& window : windows) {
        measurement.metrics.at(0).times_s.push_back(window.end_s);
    }
    add_series(measurement, "clock", Unit::hertz, windows,
               [](const Window& window) { return 1e6 * window.clock_mhz.value_or(0); });
    if (!ramp) {
        const double flop = 2 * static_cast<double>(side * side * side);
        add_series(measurement, "power", Unit::watts, windows,
                   [](const Window& window) { return window.power_w.value_or(0); });
        add_series(measurement, "efficiency", Unit::flop_per_joule, windows, [flop](const Window& window) {
            return window.power_w ? flop / (window.wall_s * *window.power_w) : 0;
        });
    }
    return measurement;
}

Measurement measure(const Params& params, Bench& bench) {
    return choice(params, "phase") == "idle" ? measure_idle(params, bench) : measure_load(params, bench);
}

View over_time(const char* title, const char* phase, const char* metric, const char* caption,
               Ceiling ceiling = Ceiling::none) {
    return {.title = title,
            .caption = caption,
            .kind = ViewKind::timeline,
            .subject = {.metrics = {metric}, .filter = {{"phase", {phase}}}, .ceiling = ceiling}};
}

} // namespace

Experiment power_experiment() {
    const Filter sustained{{"phase", {"sustained"}}, {"fill", {"random"}}};
    return {
        .id = "power",
        .title = "Power",
        .question = "What do idling and the power limit cost?",
        .on_request = true,
        .parameters = {{.name = "phase",
                        .label = "Phase",
                        .help = "launches after idle gaps, the start of a load, or a long one",
                        .choices = {"idle", "ramp", "sustained"}},
                       {.name = "gap_ms",
                        .label = "Idle gap",
                        .help = "idle: milliseconds with nothing to do before each launch",
                        .min = 0,
                        .max = 30000,
                        .symbol = "ms"},
                       {.name = "host",
                        .label = "Host",
                        .help = "idle: what the timing thread does in the gap",
                        .choices = all_names<HostWait>()},
                       {.name = "rest",
                        .label = "Rest",
                        .help = "ramp: seconds of idling before the load",
                        .max = 45,
                        .symbol = "s"},
                       {.name = "type",
                        .label = "Type",
                        .help = "ramp and sustained: the matrices' elements; OpenCL has fp32 only",
                        .choices = all_names<ElementType>()},
                       {.name = "fill",
                        .label = "Fill",
                        .help = "sustained: zeros draw less power than real data",
                        .choices = {"random", "zeros"}},
                       {.name = "seconds",
                        .label = "Length",
                        .help = "sustained: seconds of load",
                        .max = 3600,
                        .symbol = "s"}},
        .metrics = {{"enqueue", "Enqueue call", Unit::seconds, Better::lower},
                    {"round_trip", "Round trip", Unit::seconds, Better::lower},
                    {"throughput", "Throughput", Unit::flop_per_second, Better::higher},
                    {"clock", "Core clock", Unit::hertz, Better::higher},
                    {"power", "Power", Unit::watts, Better::lower},
                    {"efficiency", "Work per joule", Unit::flop_per_joule, Better::higher}},
        .views =
            {{.title = "After idle",
              .caption =
                  "One launch after each gap. The asleep line's height above the spinning one is the host "
                  "waking. The spinning line's rise is the driver's code going cold, and the device waking.",
              .subject = {.metrics = {"round_trip"}, .filter = {{"phase", {"idle"}}}, .x = {"gap_ms"}},
              .log_y = true},
             over_time("Ramp", "ramp", "clock",
                       "The core clock as a light load starts on an idle card. A flat line means that it "
                       "was already up."),
             over_time("Sustained", "sustained", "throughput",
                       "A matrix product without a break. An early drop is the power cap, and a slow "
                       "decline is heat."),
             over_time("Clock", "sustained", "clock",
                       "The core clock under that load. Zeros switch fewer transistors, and so keep a "
                       "higher clock under the same cap.",
                       Ceiling::clock),
             over_time("Power", "sustained", "power",
                       "The card's power under that load, from when the sensor has caught up.",
                       Ceiling::power),
             over_time(
                 "Per joule", "sustained", "efficiency",
                 "Arithmetic per joule that the whole card draws. The power sensor lags by a few windows.")},
        .headlines =
            {{"Launch after idle",
              {.metrics = {"round_trip"},
               .filter = {{"phase", {"idle"}}, {"host", {"asleep"}}},
               .x = {"gap_ms"},
               .pick = Pick::largest}},
             {"Sustained GEMM",
              {.metrics = {"throughput"}, .filter = sustained, .x = {"seconds"}, .pick = Pick::largest},
              true},
             {"Work per joule",
              {.metrics = {"efficiency"}, .filter = sustained, .x = {"seconds"}, .pick = Pick::largest},
              true}},
        .points = points,
        .footprint = footprint,
        .measure = measure,
        .seconds = seconds,
    };
}

} // namespace gpuwb
