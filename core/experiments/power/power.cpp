#include "core/experiments/power/power.hpp"

#include "core/model/card_facts.hpp"

namespace gpuwb::power {
namespace {

PointFacts facts(const Result& result) {
    const auto phase = key::phase.find(result.point.params);
    if (phase == Phase::idle) {
        return {.leading_metric = metric::round_trip,
                .timer = Timer::host,
                .run_to_run = run_to_run_from_rest,
                .run_to_run_on_cpu = run_to_run_from_rest,
                .idles_on_purpose = true};
    }
    return {.leading_metric = metric::throughput,
            .timer = Timer::device,
            .run_to_run = run_to_run_near_power_cap,
            .run_to_run_on_cpu = run_to_run_of_cpu_arithmetic,
            .draws_full_power = phase == Phase::sustained,
            .idles_on_purpose = true};
}

std::optional<Limit> clock_limit(const Session& session, const DeviceInfo& device, const Result& /*result*/) {
    return Limit{1e6 * top_clock_mhz(session, device.card).value_or(0), "the clock", Resource::clock};
}

std::optional<Limit> power_limit(const Session& session, const DeviceInfo& device, const Result& result) {
    return Limit{readings_during(session, device, result).power_limit_w.value_or(0), "power",
                 Resource::power};
}

View over_time(const char* title, const char* question, Phase phase, const char* metric_id,
               const char* caption, LimitOf limit = nullptr) {
    return {.title = title,
            .question = question,
            .caption = caption,
            .kind = ViewKind::timeline,
            .subject = {.metrics = {metric_id}, .filter = {key::phase.is(phase)}, .limit = limit}};
}

} // namespace

Experiment experiment() {
    const Filter sustained{key::phase.is(Phase::sustained), key::fill.is(gemm::Data::random)};
    return {
        .id = test_id,
        .title = "Power",
        .question = "What do idling and the power limit cost?",
        .on_request = true,
        .method_id = "power-1",
        .parameters = {{.name = key::phase.name,
                        .label = "Phase",
                        .help = "launches after idle gaps, the start of a load, or a long one",
                        .choices = all_names<Phase>()},
                       {.name = key::gap_ms.name,
                        .label = "Idle gap",
                        .help = "idle: milliseconds with nothing to do before each launch",
                        .min = 0,
                        .max = 30000,
                        .symbol = "ms"},
                       {.name = key::host.name,
                        .label = "Host",
                        .help = "idle: what the timing thread does in the gap",
                        .choices = all_names<HostWait>()},
                       {.name = key::rest.name,
                        .label = "Rest",
                        .help = "ramp: seconds of idling before the load",
                        .max = 45,
                        .symbol = "s"},
                       {.name = key::type.name,
                        .label = "Type",
                        .help = "ramp and sustained: the matrices' elements; OpenCL has fp32 only",
                        .choices = all_names<ElementType>()},
                       {.name = key::fill.name,
                        .label = "Fill",
                        .help = "sustained: zeros draw less power than real data",
                        .choices = all_names<gemm::Data>(),
                        .usual = std::string(name_of(gemm::Data::random))},
                       {.name = key::seconds.name,
                        .label = "Length",
                        .help = "sustained: seconds of load",
                        .max = 3600,
                        .symbol = "s"}},
        .metrics = {{metric::enqueue, "Enqueue call", Unit::seconds, Better::lower},
                    {metric::round_trip, "Round trip", Unit::seconds, Better::lower, true},
                    {metric::throughput, "Throughput", Unit::flop_per_second, Better::higher},
                    {metric::clock, "Core clock", Unit::hertz, Better::higher},
                    {metric::power, "Power", Unit::watts, Better::lower},
                    {metric::efficiency, "Work per joule", Unit::flop_per_joule, Better::higher}},
        .views =
            {{.title = "After idle",
              .question = "What does a launch cost after the card has idled?",
              .caption = "One launch after each idle gap. The spinning line rises as the driver's code goes "
                         "cold and the "
                         "device sleeps. The asleep line is higher by the time that the host takes to wake.",
              .subject = {.metrics = {metric::round_trip},
                          .filter = {key::phase.is(Phase::idle)},
                          .x = {key::gap_ms.name}},
              .log_y = true},
             over_time("Ramp", "How soon does the clock rise under load?", Phase::ramp, metric::clock,
                       "The core clock as a light load starts on an idle card. A flat line means that it "
                       "was already up."),
             over_time("Sustained", "Does the speed hold under a steady load?", Phase::sustained,
                       metric::throughput,
                       "A matrix product without a break. An early drop is the power cap, and a slow "
                       "decline is heat."),
             over_time("Clock", "Which clock does the card hold under load?", Phase::sustained, metric::clock,
                       "The core clock under that load. Zeros switch fewer transistors, and so keep a "
                       "higher clock under the same cap.",
                       clock_limit),
             over_time("Power", "How much power does it draw under load?", Phase::sustained, metric::power,
                       "The card's power under that load, from when the sensor has caught up.", power_limit),
             over_time(
                 "Per joule", "How much work does a joule do?", Phase::sustained, metric::efficiency,
                 "Arithmetic per joule that the whole card draws. The power sensor lags by a few windows.")},
        .headlines = {{"Launch after idle",
                       {.metrics = {metric::round_trip},
                        .filter = {key::phase.is(Phase::idle), key::host.is(HostWait::asleep)},
                        .x = {key::gap_ms.name},
                        .pick = Pick::largest},
                       false,
                       false,
                       nullptr,
                       "requests that come now and then"},
                      {"Sustained GEMM",
                       {.metrics = {metric::throughput},
                        .filter = sustained,
                        .x = {key::seconds.name},
                        .pick = Pick::largest},
                       true,
                       false,
                       gemm::expected_rate,
                       "long arithmetic loads"},
                      {"Work per joule",
                       {.metrics = {metric::efficiency},
                        .filter = sustained,
                        .x = {key::seconds.name},
                        .pick = Pick::largest},
                       true,
                       false,
                       nullptr,
                       "work on an energy budget"}},
        .points = plan,
        .footprint = footprint,
        .measure = measure,
        .seconds = sampling_seconds,
        .facts = facts,
        .explain = explain,
    };
}

} // namespace gpuwb::power
