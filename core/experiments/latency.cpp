#include "core/experiments/catalogue.hpp"
#include "core/measure/bench.hpp"

#include <fmt/core.h>

#include <bit>

namespace gpuwb {
namespace {

std::vector<Params> points(const Scope& scope) {
    const std::uint64_t largest =
        std::min(scope.by_preset(64 * mib, 256 * mib, gib), std::bit_floor(scope.roomy_bytes()));
    std::vector<Params> all;
    for (const auto size : scope.amounts("size", geometric(4 * kib, largest, scope.by_preset(32, 16, 4)))) {
        for (const auto& mode : scope.choices("mode", {"warm", "first-use"})) {
            all.push_back({{"mode", mode}, {"size", size}});
        }
    }
    return all;
}

Footprint footprint(const Params& params) {
    return {.device_buffers = {amount(params, "size"), amount(params, "size")}};
}

Measurement measure(const Params& params, Bench& bench) {
    // A fresh buffer may be recycled memory, so each point counts from a token of its own.
    const LaunchSpec spec{.buffer_bytes = amount(params, "size"),
                          .fresh_buffer = choice(params, "mode") == "first-use",
                          .first_token = static_cast<std::uint32_t>(
                              random_at(choice(params, "mode").size(), amount(params, "size")))};
    const auto workload = bench.prepare(spec);
    Samples samples = bench.sample(*workload, &Timing::round_trip_s, Repeats::one);

    const auto token = static_cast<std::uint32_t>(spec.first_token + samples.taken);
    const std::array expected{token, token};
    if (!std::ranges::equal(bench.output_of(*workload), std::as_bytes(std::span(expected)))) {
        throw WrongResult(fmt::format("the last launches did not store their token, {}", token));
    }
    samples.measurement.metrics = {duration_metric("enqueue", samples, &Timing::enqueue_s),
                                   duration_metric("round_trip", samples, &Timing::round_trip_s),
                                   duration_metric("device_time", samples, &Timing::device_s)};
    return samples.measurement;
}

} // namespace

Experiment latency_experiment() {
    const Subject warm_round_trip{
        .metrics = {"round_trip"}, .filter = {{"mode", {"warm"}}}, .x = {"size"}, .pick = Pick::smallest};
    Subject warm_parts = warm_round_trip;
    warm_parts.metrics = {"enqueue", "round_trip", "device_time"};
    return {
        .id = "latency",
        .title = "Latency",
        .question = "How long does it take to launch a kernel?",
        .parameters = {{.name = "mode",
                        .label = "Mode",
                        .help = "launch on a buffer that is in use, or on a new one each time",
                        .choices = {"warm", "first-use"}},
                       {.name = "size",
                        .label = "Buffer size",
                        .help = "the buffer that the kernel writes one word to",
                        .unit = Unit::bytes,
                        .min = 4,
                        .max = 1024 * gib}},
        .metrics = {{"enqueue", "Enqueue call", Unit::seconds, Better::lower},
                    {"round_trip", "Round trip", Unit::seconds, Better::lower},
                    {"device_time", "Device time", Unit::seconds, Better::lower}},
        .views =
            {{.title = "Round trip",
              .caption =
                  "From the enqueue call until the host sees the kernel done. A first-use line that rises "
                  "with size means that the driver allocates a buffer only when it is first used.",
              .subject = {.metrics = {"round_trip"}, .x = {"size"}},
              .log_y = true},
             {.title = "Enqueue call",
              .caption =
                  "The time inside the call that queues the kernel, during which the host does nothing else.",
              .subject = {.metrics = {"enqueue"}, .x = {"size"}},
              .log_y = true},
             {.title = "Warm launch",
              .caption = "Three clocks on the same kernel. A black line spans 80% of the samples.",
              .kind = ViewKind::bars,
              .subject = warm_parts},
             {.title = "Distribution",
              .caption =
                  "Every warm round trip. The tail on the right is what a real-time loop has to allow for.",
              .kind = ViewKind::distribution,
              .subject = warm_round_trip}},
        .headlines = {{"Launch round trip", warm_round_trip}},
        .points = points,
        .footprint = footprint,
        .measure = measure,
    };
}

} // namespace gpuwb
