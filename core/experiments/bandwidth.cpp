#include "core/experiments/catalogue.hpp"
#include "core/measure/bench.hpp"

#include <fmt/core.h>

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

std::vector<Params> points(const Scope& scope) {
    std::vector<std::string> over_link;
    std::vector<std::string> on_device;
    for (const auto& direction : scope.choices("direction", all_names<Direction>())) {
        (crosses_link(enumerator<Direction>(direction)) ? over_link : on_device).push_back(direction);
    }
    std::vector<Params> all;
    for (const auto size : sizes(scope, true)) {
        for (const auto& direction : over_link) {
            for (const auto& memory : scope.choices("memory", all_names<HostMemory>())) {
                all.push_back({{"direction", direction}, {"memory", memory}, {"size", size}});
            }
        }
    }
    for (const auto size : sizes(scope, false)) {
        for (const auto& direction : on_device) {
            all.push_back({{"direction", direction}, {"size", size}});
        }
    }
    return all;
}

Footprint footprint(const Params& params) {
    const std::uint64_t size = amount(params, "size");
    const auto direction = choice_as<Direction>(params, "direction");
    // On the host: the input, the output read back, and the far end of a transfer.
    return {.device_buffers = std::vector(direction == Direction::copy ? 2 : 1, size),
            .host_bytes = size * (crosses_link(direction) ? 3 : 2)};
}

void verify(const TransferSpec& spec, std::span<const std::byte> output) {
    if (spec.direction == Direction::read) {
        if (word_sum(output) != word_sum(spec.data)) {
            throw WrongResult(
                fmt::format("the words read add up to {}, not {}", word_sum(output), word_sum(spec.data)));
        }
    } else if (output.size() != spec.data.size() ||
               std::memcmp(output.data(), spec.data.data(), output.size()) != 0) {
        throw WrongResult(fmt::format("the destination differs from the source at byte {}",
                                      std::ranges::mismatch(output, spec.data).in1 - output.begin()));
    }
}

Measurement measure(const Params& params, Bench& bench) {
    const std::uint64_t size = amount(params, "size");
    const auto direction = choice_as<Direction>(params, "direction");
    const bool on_link = crosses_link(direction);
    const TransferSpec spec{
        .direction = direction,
        .memory = on_link ? choice_as<HostMemory>(params, "memory") : HostMemory::pageable,
        .data = bench.input(std::to_string(size), [&] { return random_bytes(size); }).span()};
    const auto workload = bench.prepare(spec);
    const Reading reading = on_link ? &Timing::round_trip_s : &Timing::device_s;
    Samples samples = bench.sample(*workload, reading, on_link ? Repeats::one : Repeats::as_needed);
    verify(spec, bench.output_of(*workload));

    // A copy crosses the memory bus twice; counting both makes it comparable with the bus's limit.
    const double bytes = static_cast<double>(size) * (direction == Direction::copy ? 2 : 1);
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
                        .max = 1024 * gib}},
        .metrics = {{"throughput", "Throughput", Unit::bytes_per_second, Better::higher}},
        .views = {{.title = "Upload",
                   .caption =
                       "Host to device, one blocking copy at a time. Small copies are bound by latency; "
                       "a GPU's driver passes pageable memory through a buffer of its own.",
                   .subject = throughput({{"direction", {"upload"}}}, Ceiling::link)},
                  {.title = "Download",
                   .caption = "Device to host, one blocking copy at a time.",
                   .subject = throughput({{"direction", {"download"}}}, Ceiling::link)},
                  {.title = "On device",
                   .caption =
                       "A copy counts each byte twice, read and written. Sizes that fit the cache can pass "
                       "the memory's limit. Small ones show the cost of a launch, which through OpenCL "
                       "includes the driver's submission.",
                   .subject = throughput({{"direction", {"read", "copy"}}}, Ceiling::memory)}},
        .headlines = {{"Upload", throughput({{"direction", {"upload"}}}, Ceiling::link, Pick::largest)},
                      {"Download", throughput({{"direction", {"download"}}}, Ceiling::link, Pick::largest)},
                      {"Device read", throughput({{"direction", {"read"}}}, Ceiling::memory, Pick::largest)}},
        .points = points,
        .footprint = footprint,
        .measure = measure,
    };
}

} // namespace gpuwb
