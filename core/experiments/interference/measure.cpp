#include "core/experiments/bandwidth/bandwidth.hpp"
#include "core/experiments/gemm/gemm.hpp"
#include "core/experiments/interference/interference.hpp"
#include "core/experiments/latency/latency.hpp"
#include "core/measure/interleaving.hpp"

#include <fmt/core.h>

namespace gpuwb::interference {
namespace {

/// A point of another test, small enough for many operations to fit each block of a round.
struct Borrowed {
    Measurement (*measure)(const Params& params, Bench& bench) = nullptr;
    Params params;
    std::string size;
};

Borrowed borrowed_for(Work work, const DeviceInfo& device) {
    if (work == Work::launch) {
        return {latency::measure, latency::warm_launch()};
    }
    if (work == Work::gemm) {
        const std::uint64_t side = device.kind == DeviceKind::cpu ? 128 : 1024;
        return {gemm::measure, gemm::square(side, ElementType::fp32), fmt::format(", fp32 {}³", side)};
    }
    const bool small = device.kind == DeviceKind::cpu || device.memory_bytes < 2 * gib;
    const bool upload = work == Work::upload;
    const std::uint64_t size = upload || small ? 32 * mib : 128 * mib;
    return {bandwidth::measure,
            {bandwidth::key::direction(upload ? Direction::upload : Direction::read),
             bandwidth::key::memory(HostMemory::pageable), bandwidth::key::size(size)},
            fmt::format(", {}{}", format_exact(size, Unit::bytes), upload ? " pageable" : "")};
}

} // namespace

Measurement measure(const Params& params, Bench& bench) {
    const Borrowed borrowed = borrowed_for(key::workload.of(params), bench.device());
    Rounds rounds;
    const auto sampling = [&](Workload& workload, Reading reading, Repeats repeats) {
        return sample_beside_load(
            workload, reading, repeats, bench,
            [&](bool on) { bench.instruments().switch_load(key::load.of(params), on); }, rounds);
    };
    Measurement measurement =
        bench.with_sampling(sampling, [&] { return borrowed.measure(borrowed.params, bench); });
    measurement.method += borrowed.size;
    measurement.metrics = {make_metric(metric::slowdown, Unit::ratio, rounds.slowdowns),
                           make_metric(metric::quiet, Unit::seconds, rounds.quiet_s),
                           make_metric(metric::loaded, Unit::seconds, rounds.loaded_s)};
    return measurement;
}

} // namespace gpuwb::interference
