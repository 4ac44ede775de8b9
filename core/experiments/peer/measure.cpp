#include "core/experiments/peer/peer.hpp"
#include "core/measure/interleaving.hpp"
#include "core/measure/side_transfer.hpp"
#include "core/measure/transfer_problem.hpp"
#include "core/model/text.hpp"

#include <fmt/core.h>

#include <list>

namespace gpuwb::peer {
namespace {

/// A write that is lost in one copy is made good by the next, so these are made and verified one by one.
constexpr int single_copies = 4;

Measurement measure_copy(const Params& params, std::span<const std::byte> data, Bench& bench) {
    const DeviceInfo* destination = destination_of(params, bench.device(), bench.instruments().peers);
    if (destination == nullptr) {
        throw Unsupported(key::to.find(params)
                              ? fmt::format("device {} is no other card of this driver's among those chosen",
                                            key::to.of(params))
                              : "this run has no second card with the same driver to copy to",
                          {CauseKind::no_peer});
    }
    const auto workload = bench.prepare(
        PeerSpec{backend_index(*destination), key::route.of(params) == Route::through_host, data});
    Samples samples = bench.sample(*workload, &Timing::round_trip_s, Repeats::one);
    const TransferSpec copy{.direction = Direction::copy, .data = data};
    check_transfer(copy, bench.output_of(*workload));
    for (int i = 0; i < single_copies; ++i) {
        Timing unused;
        workload->spoil_output();
        workload->take({&unused, 1}, 1);
        check_transfer(copy, bench.output_of(*workload));
    }
    samples.measurement.metrics = {data.size() < least_rate_bytes
                                       ? duration_metric(metric::copy_time, samples, &Timing::round_trip_s)
                                       : throughput_metric(samples, &Timing::round_trip_s,
                                                           static_cast<double>(data.size()),
                                                           Unit::bytes_per_second)};
    return samples.measurement;
}

Metric rate_metric(const char* id, std::size_t bytes, std::vector<double> times_s) {
    for (double& time_s : times_s) {
        time_s = static_cast<double>(bytes) / time_s;
    }
    return make_metric(id, Unit::bytes_per_second, std::move(times_s));
}

Measurement measure_all_at_once(const TransferSpec& spec, Bench& bench) {
    const Instruments& instruments = bench.instruments();
    const std::vector<DeviceInfo> companions = companions_of(bench.device(), instruments.peers);
    if (companions.empty()) {
        throw Unsupported("this run has no second card to transfer beside it", {CauseKind::no_peer});
    }
    if (instruments.free_host_bytes().value_or(UINT64_MAX) / (companions.size() + 1) < 3 * spec.data.size()) {
        throw Unsupported("the host has too little free memory for transfers of this size on every card",
                          {CauseKind::host_memory});
    }
    std::list<SideTransfer> others;
    std::vector<std::string> ids;
    for (const DeviceInfo& companion : companions) {
        instruments.now();
        others.emplace_back([&] { return instruments.open_peer(companion); }, companion.id, spec);
        ids.push_back(companion.id);
    }
    const auto switch_others = [&](bool on) {
        for (SideTransfer& other : others) {
            other.set(on);
        }
    };
    const auto workload = bench.prepare(spec);
    Rounds rounds;
    Measurement measurement = bench.with_sampling(
        [&](Workload& own, Reading reading, Repeats repeats) {
            return sample_beside_load(own, reading, repeats, bench, switch_others, rounds);
        },
        [&] { return bench.sample(*workload, &Timing::round_trip_s, Repeats::one).measurement; });
    check_transfer(spec, bench.output_of(*workload));
    std::ranges::for_each(others, &SideTransfer::finish);
    measurement.method += ", beside " + join(ids);
    measurement.metrics = {make_metric(metric::slowdown, Unit::ratio, rounds.slowdowns),
                           rate_metric(metric::alone, spec.data.size(), rounds.quiet_s),
                           rate_metric(metric::together, spec.data.size(), rounds.loaded_s)};
    return measurement;
}

} // namespace

Measurement measure(const Params& params, Bench& bench) {
    const std::uint64_t size = key::size.of(params);
    const auto data = bench.input(std::to_string(size), [&] { return random_bytes(size); }).span();
    const Route route = key::route.of(params);
    return is_between_cards(route)
               ? measure_copy(params, data, bench)
               : measure_all_at_once({route == Route::uploads ? Direction::upload : Direction::download,
                                      HostMemory::pinned, data},
                                     bench);
}

} // namespace gpuwb::peer
