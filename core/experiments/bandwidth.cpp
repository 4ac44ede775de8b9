#include "core/experiments/catalogue.hpp"
#include "core/measure/bench.hpp"
#include "core/measure/transfer_problem.hpp"
#include "core/model/counted_bytes.hpp"

#include <bit>

namespace gpuwb {
namespace {

/// A link is saturated long before a card's memory is, and its points are the slow ones to set up.
std::vector<std::uint64_t> sizes(const Scope& scope, bool on_link) {
    const std::uint64_t on_gpu = scope.by_preset(on_link ? 128 * mib : 512 * mib, gib, 2 * gib);
    const std::uint64_t wanted = scope.on_cpu() ? scope.by_preset(128 * mib, 512 * mib, gib) : on_gpu;
    const std::uint64_t largest = std::min(wanted, std::bit_floor(scope.roomy_bytes()));
    const std::uint64_t smallest = scope.by_preset(largest >> 15, 4 * kib, 4 * kib);
    return scope.amounts("size", geometric(std::max(smallest, 4 * kib), largest, scope.by_preset(8, 4, 2)));
}

using Words = std::vector<std::string>;

void add_link_points(const Scope& scope, const Words& directions, std::vector<Params>& all) {
    const Words memories = scope.in_depth() ? all_names<HostMemory>() : Words{"pageable", "pinned"};
    for (const auto size : sizes(scope, true)) {
        for (const auto& direction : directions) {
            // Only pinned copies can overlap.
            for (const auto& memory :
                 scope.choices("memory", direction == "both" ? Words{"pinned"} : memories)) {
                all.push_back({{"direction", direction}, {"memory", memory}, {"size", size}});
            }
        }
    }
}

void add_device_points(const Scope& scope, const Words& directions, std::vector<Params>& all) {
    const Words engines =
        scope.choices("engine", scope.in_depth() ? Words{"driver", "kernel"} : Words{"driver"});
    for (const auto size : sizes(scope, false)) {
        for (const auto& direction : directions) {
            for (const auto& engine : direction == "copy" ? engines : Words{"driver"}) {
                Params& params = all.emplace_back(Params{{"direction", direction}, {"size", size}});
                if (engine == "kernel") {
                    params["engine"] = engine;
                }
            }
        }
    }
}

std::vector<Params> points(const Scope& scope) {
    Words over_link;
    Words on_device;
    for (const auto& direction :
         scope.choices("direction", scope.in_depth() ? all_names<Direction>()
                                                     : Words{"upload", "download", "read", "copy"})) {
        (crosses_link(enumerator<Direction>(direction)) ? over_link : on_device).push_back(direction);
    }
    std::vector<Params> all;
    add_link_points(scope, over_link, all);
    add_device_points(scope, on_device, all);
    return all;
}

Footprint footprint(const Params& params) {
    const std::uint64_t size = amount(params, "size");
    const auto direction = choice_as<Direction>(params, "direction");
    const std::uint64_t buffers = counted_bytes(name_of(direction), 1);
    // On the host: the input, and for each direction over the link its far end and the output read back.
    return {.device_buffers = std::vector(buffers, size),
            .host_bytes = size * (crosses_link(direction) ? 1 + 2 * buffers : 2)};
}

Measurement measure(const Params& params, Bench& bench) {
    const std::uint64_t size = amount(params, "size");
    const auto direction = choice_as<Direction>(params, "direction");
    const bool on_link = crosses_link(direction);
    const TransferSpec spec{
        .direction = direction,
        .memory = on_link ? choice_as<HostMemory>(params, "memory") : HostMemory::pageable,
        .data = bench.input(std::to_string(size), [&] { return random_bytes(size); }).span(),
        .by_kernel = choice_if_any(params, "engine") == "kernel",
        // A test that borrows this one names the time of one operation on `size` bytes.
        .passes =
            direction == Direction::read && !bench.is_borrowed() ? read_passes(bench.device(), size) : 1};
    const auto workload = bench.prepare(spec);
    const Reading reading = on_link ? &Timing::round_trip_s : &Timing::device_s;
    Samples samples = bench.sample(*workload, reading, on_link ? Repeats::one : Repeats::as_needed);
    if (on_link && size >= mib) { // at once, before the links slow down again
        samples.measurement.path = bench.instruments().card_path();
    }
    check_transfer(spec, bench.output_of(*workload));
    if (spec.passes > 1) {
        samples.measurement.passes = spec.passes;
        samples.measurement.method += ", in several passes a launch";
    }
    const auto bytes = static_cast<double>(counted_bytes(name_of(direction), size) * spec.passes);
    samples.measurement.metrics = {throughput_metric(samples, reading, bytes, Unit::bytes_per_second)};
    return samples.measurement;
}

Subject throughput(Filter filter, Ceiling ceiling, Pick pick = Pick::all) {
    return {.metrics = {"throughput"},
            .filter = std::move(filter),
            .x = {"size"},
            .pick = pick,
            .ceiling = ceiling};
}

/// Of the kinds of memory that every preset has, so that the headline means the same in all.
Subject largest_copy(const char* direction) {
    return throughput({{"direction", {direction}}, {"memory", {"pageable", "pinned"}}}, Ceiling::link,
                      Pick::largest);
}

} // namespace

Experiment bandwidth_experiment() {
    return {
        .id = "bandwidth",
        .title = "Bandwidth",
        .question = "How fast does data move to, from and inside the device?",
        .parameters = {{.name = "direction",
                        .label = "Direction",
                        .help = "between host and device, or within the device's memory",
                        .choices = all_names<Direction>()},
                       {.name = "memory",
                        .label = "Host memory",
                        .help = "the host's side of an upload or a download",
                        .choices = all_names<HostMemory>()},
                       {.name = "size",
                        .label = "Size",
                        .help = "bytes moved at a time",
                        .unit = Unit::bytes,
                        .max = 1024 * gib},
                       {.name = "engine",
                        .label = "Engine",
                        .help = "who makes a copy within the device",
                        .choices = {"driver", "kernel"}}},
        .metrics = {{"throughput", "Throughput", Unit::bytes_per_second, Better::higher}},
        .views =
            {{.title = "Upload",
              .question = "How fast does data reach the device?",
              .caption = "Host to device, one blocking copy at a time. Small copies are bound by latency; "
                         "a GPU's driver passes pageable memory through a buffer of its own. Mapped memory "
                         "is read by a kernel on CUDA, and copied into by the host on OpenCL.",
              .subject = throughput({{"direction", {"upload"}}}, Ceiling::link)},
             {.title = "Download",
              .question = "How fast does data come back?",
              .caption = "Device to host, one blocking copy at a time.",
              .subject = throughput({{"direction", {"download"}}}, Ceiling::link)},
             {.title = "Both ways",
              .question = "Does the link carry both directions at once?",
              .caption = "An upload and a download at once, counted together. A link has its whole rate in "
                         "each direction.",
              .subject = throughput({{"direction", {"both"}}}, Ceiling::both_ways)},
             {.title = "On device",
              .question = "How fast is the device's own memory?",
              .caption =
                  "A copy counts each byte twice, read and written, and a triad three times. Small "
                  "points show the cost of a launch, except reads whose method says that they make "
                  "several passes: those show the caches. What fits a cache can pass the memory's limit.",
              .subject = throughput({{"direction", {"read", "write", "copy", "triad"}}}, Ceiling::memory)}},
        .headlines = {{"Upload", largest_copy("upload")},
                      {"Download", largest_copy("download")},
                      {"Device read", throughput({{"direction", {"read"}}}, Ceiling::memory, Pick::largest)}},
        .points = points,
        .footprint = footprint,
        .measure = measure,
    };
}

} // namespace gpuwb
