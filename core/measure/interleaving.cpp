#include "core/measure/interleaving.hpp"

#include "core/measure/statistics.hpp"

namespace gpuwb {
namespace {

// Several of the scheduler's time slices.
constexpr double block_s = 0.05;
// For threads to spread over the cores, or for clocks and caches to recover.
constexpr double settling_s = 0.01;

/// With eight, the median's 95% interval exists.
unsigned round_count(const SamplingPolicy& policy) {
    return std::max(8U, fitting(policy.budget_s, 2 * block_s, 100));
}

} // namespace

double interleaving_seconds(const SamplingPolicy& policy) {
    return round_count(policy) * 2 * (block_s + 2 * settling_s);
}

Samples sample_beside_load(Workload& workload, Reading reading, Repeats repeats, const Bench& bench,
                           const std::function<void(bool on)>& switch_load, Rounds& rounds) {
    const Instruments& instruments = bench.instruments();
    switch_load(false); // a load that cannot start fails before any work is done
    Samples samples;
    unsigned per_sample = 1;
    Timing timing;
    const auto run_for = [&](double seconds) {
        double taken = 0;
        double host_timed_s = 0;
        Span span{instruments.now()};
        for (; taken == 0 || span.length_s() < seconds; span.end_s = instruments.now()) {
            workload.take({&timing, 1}, per_sample);
            host_timed_s += timing.round_trip_s;
            ++taken;
            ++samples.taken;
        }
        // The device's own timer does not see the wait for a turn on the device, or for a core.
        return (reading == &Timing::device_s ? span.length_s() / per_sample : host_timed_s) / taken;
    };

    run_for(0);
    run_for(bench.policy().warm_up_s);
    per_sample = repeats == Repeats::as_needed ? fitting(1e-3, timing.*reading, workload.most_repeats()) : 1;
    workload.spoil_output();
    samples.measurement = {.method = workload.method(), .span = {instruments.now()}, .repeats = per_sample};
    for (unsigned round = 0; round < round_count(bench.policy()); ++round) {
        // Which comes first changes from round to round.
        for (const bool loaded : {round % 2 == 1, round % 2 == 0}) {
            switch_load(loaded);
            run_for(settling_s);
            (loaded ? rounds.loaded_s : rounds.quiet_s).push_back(run_for(block_s));
            samples.timings.push_back(timing);
        }
        rounds.slowdowns.push_back(rounds.loaded_s.back() / rounds.quiet_s.back());
    }
    samples.measurement.span.end_s = instruments.now();
    switch_load(false);
    const Summary slowdown = summarise(rounds.slowdowns);
    samples.measurement.settled =
        slowdown.high - slowdown.low <= 2 * bench.policy().tolerance * slowdown.median;
    return samples;
}

} // namespace gpuwb
