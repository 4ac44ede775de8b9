#include "core/experiments/bandwidth/bandwidth.hpp"

#include "core/model/card_facts.hpp"

namespace gpuwb::bandwidth {
namespace {

std::string counting_note(Direction direction) {
    switch (direction) {
    case Direction::copy:
        return "A copy counts each byte twice, as read and as written.";
    case Direction::triad:
        return "A triad counts each byte three times: two buffers are read and one is written.";
    case Direction::both:
        return "Both ways counts each byte twice, as uploaded and as downloaded.";
    default:
        return {};
    }
}

PointFacts facts(const Result& result) {
    const Params& params = result.point.params;
    const Direction direction = key::direction.find(params).value_or(Direction::upload);
    const std::uint64_t passes = result.measurement ? result.measurement->passes.value_or(1) : 1;
    PointFacts facts{.leading_metric = metric::throughput,
                     .timer = crosses_link(direction) ? Timer::host : Timer::device,
                     .work = static_cast<double>(key::size.find(params).value_or(0)) *
                             static_cast<double>(passes) * static_cast<double>(times_counted(direction)),
                     .crosses_link = crosses_link(direction),
                     .note = counting_note(direction)};
    const Metric* rate = result.metric(metric::throughput);
    if (key::memory.find(params) == HostMemory::pageable) {
        facts.run_to_run = run_to_run_when_staged;
    } else if (facts.crosses_link && rate != nullptr && operation_s(facts, *rate) < 20e-6) {
        facts.run_to_run = run_to_run_of_host_calls;
    }
    return facts;
}

void explain(const Session& session, Diagnosis& diagnosis) {
    explain_host_memory(session, diagnosis);
    explain_link(session, diagnosis);
}

std::optional<Expectation> expected_copy(const Session& session, const DeviceInfo& device,
                                         const Result& result) {
    const Params& params = result.point.params;
    if (is_staged(result)) { // a good figure still vouches for the link, but a low one may be the driver's
        const auto expected = at_least(least_link_share, link_limit(session, result));
        const Metric* rate = result.metric(metric::throughput);
        return expected && rate != nullptr && rate->summary.median >= expected->worst_sound ? expected
                                                                                            : std::nullopt;
    }
    const bool shows_link =
        key::memory.find(params) == HostMemory::pinned && key::size.find(params) >= least_link_bytes;
    if (!shows_link || device.shares_host_memory) {
        return std::nullopt;
    }
    if (has_chip_link(session, device.card)) {
        // A GH200's uploads have been published at 77% of the link, and its downloads are slower.
        return at_least(0.3, link_limit(session, result),
                        "the host's memory may belong to another superchip");
    }
    return at_least(least_link_share, link_limit(session, result),
                    is_slice(device) ? "the card's other slices share its link" : "");
}

std::string other_cause_of_slow_read(const Session& session, const DeviceInfo& device, const Result& result) {
    // Some slices have far more of the memory bus than their few SMs can fill.
    constexpr double most_bytes_per_unit = 30e9;
    if (is_slice(device) && device.memory_limit_bytes_per_second >
                                most_bytes_per_unit * static_cast<double>(device.compute_units)) {
        return "this slice has too few SMs to fill its memory bus";
    }
    const GpuSample gpu = readings_during(session, device, result);
    const PcieLink link{gpu.link_generation.value_or(0), gpu.link_width.value_or(0)};
    const Metric* rate = result.metric(metric::throughput);
    return rate != nullptr && rate->summary.median <= link.bytes_per_second()
               ? "it is no faster than the link, so the driver likely keeps the buffer in the host's memory"
               : "";
}

/// Sound cards' reads have been published at 60 to 98% of their bus. ECC on GDDR memory costs a fifth.
std::optional<Expectation> expected_read(const Session& session, const DeviceInfo& device,
                                         const Result& result) {
    // A read of a few megabytes is mostly its launch, whatever the cache.
    if (key::size.find(result.point.params) < 64 * mib) {
        return std::nullopt;
    }
    return at_least(has_proven_kernels(device) ? 0.55 : 0.45, limit(session, device, result),
                    other_cause_of_slow_read(session, device, result));
}

Subject throughput(std::initializer_list<Direction> directions, Pick pick = Pick::all) {
    return {.metrics = {metric::throughput},
            .filter = {key::direction.among(directions)},
            .x = {key::size.name},
            .pick = pick,
            .limit = limit};
}

/// Of the kinds of memory that every preset has, so that the headline means the same in all.
Subject largest_copy(Direction direction) {
    Subject subject = throughput({direction}, Pick::largest);
    subject.filter.insert(key::memory.among({HostMemory::pageable, HostMemory::pinned}));
    return subject;
}

} // namespace

std::optional<Limit> limit(const Session& session, const DeviceInfo& device, const Result& result) {
    const Params& params = result.point.params;
    const Direction direction = key::direction.find(params).value_or(Direction::upload);
    if (!crosses_link(direction)) {
        return memory_limit(session, device, result, static_cast<double>(key::size.find(params).value_or(0)));
    }
    auto link = link_limit(session, result);
    if (link && direction == Direction::both) {
        link->value *= 2;
        link->name += ", both ways";
    }
    return link;
}

Experiment experiment() {
    return {
        .id = test_id,
        .title = "Bandwidth",
        .question = "How fast does data move to, from and inside the device?",
        .method_id = "bandwidth-1",
        .parameters = {{.name = key::direction.name,
                        .label = "Direction",
                        .help = "between host and device, or within the device's memory",
                        .choices = all_names<Direction>()},
                       {.name = key::memory.name,
                        .label = "Host memory",
                        .help = "the host's side of an upload or a download",
                        .choices = all_names<HostMemory>()},
                       {.name = key::size.name,
                        .label = "Size",
                        .help = "bytes moved at a time",
                        .unit = Unit::bytes,
                        .max = 1024 * gib},
                       {.name = key::engine.name,
                        .label = "Engine",
                        .help = "who makes a copy within the device",
                        .choices = all_names<Engine>()}},
        .metrics = {{metric::throughput, "Throughput", Unit::bytes_per_second, Better::higher}},
        .views =
            {{.title = "Upload",
              .question = "How fast does data reach the device?",
              .caption = "Host to device, one blocking copy at a time. Small copies are bound by latency; "
                         "a GPU's driver passes pageable memory through a buffer of its own. Mapped memory "
                         "is read by a kernel on CUDA, and copied into by the host on OpenCL.",
              .subject = throughput({Direction::upload})},
             {.title = "Download",
              .question = "How fast does data come back?",
              .caption = "Device to host, one blocking copy at a time.",
              .subject = throughput({Direction::download})},
             {.title = "Both ways",
              .question = "Does the link carry both directions at once?",
              .caption = "An upload and a download at once, counted together. A link has its whole rate in "
                         "each direction.",
              .subject = throughput({Direction::both})},
             {.title = "On device",
              .question = "How fast is the device's own memory?",
              .caption =
                  "A copy counts each byte twice, read and written, and a triad three times. Small "
                  "points show the cost of a launch, except reads whose method says that they make "
                  "several passes: those show the caches. What fits a cache can pass the memory's limit.",
              .subject = throughput({Direction::read, Direction::write, Direction::copy, Direction::triad})}},
        .headlines = {{.title = "Upload",
                       .subject = largest_copy(Direction::upload),
                       .expectation = expected_copy,
                       .work = "streaming input from the host"},
                      {.title = "Download",
                       .subject = largest_copy(Direction::download),
                       .expectation = expected_copy,
                       .work = "bringing large results back"},
                      {.title = "Device read",
                       .subject = throughput({Direction::read}, Pick::largest),
                       .expectation = expected_read,
                       .work = "memory-bound work such as token generation"}},
        .points = plan,
        .footprint = footprint,
        .measure = measure,
        .facts = facts,
        .explain = explain,
        .check_points = check_points,
    };
}

} // namespace gpuwb::bandwidth
