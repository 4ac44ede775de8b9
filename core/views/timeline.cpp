#include "core/views/timeline.hpp"

#include "core/model/text.hpp"
#include "core/views/selection.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace gpuwb {
namespace {

void add_reading(Lane& lane, std::optional<std::size_t> device, Span span, double value) {
    auto trace = std::ranges::find(lane.traces, device, &Trace::device);
    if (trace == lane.traces.end()) {
        trace = lane.traces.insert(trace, Trace{device});
    }
    if (trace->times_s.empty() || trace->times_s.back() < span.begin_s) {
        trace->times_s.insert(trace->times_s.end(), {span.begin_s, span.begin_s});
        trace->values.insert(trace->values.end(), {std::numeric_limits<double>::quiet_NaN(), value});
    }
    trace->times_s.push_back(span.end_s);
    trace->values.push_back(value);
    lane.latest = value;
    lane.peak = std::max(lane.peak, value);
    lane.top = std::max(lane.top, value);
}

using Sensor = std::optional<double> GpuSample::*;

/// `limit` is the sensor that gives the scale, if there is one.
Lane gpu_lane(const Session& session, Lane lane, Sensor sensor, Sensor limit) {
    for (const GpuSample& sample : session.telemetry.gpu) {
        if (const std::optional<double> value = sample.*sensor) {
            add_reading(lane, device_number(session, sample.card), sample.span, *value);
            lane.top = std::max(lane.top, limit != nullptr ? (sample.*limit).value_or(0) : 0);
        }
    }
    return lane;
}

Lane host_lane(const Session& session) {
    Lane lane{"Others' CPU", "cores", 1};
    for (const HostSample& sample : session.telemetry.host) {
        add_reading(lane, std::nullopt, sample.span, sample.other_cores);
        lane.top = std::max(lane.top, static_cast<double>(sample.cores));
    }
    return lane;
}

/// Where a card's driver gave no clock, the probe's readings stand in.
Lane clock_lane(const Session& session) {
    Lane lane = gpu_lane(session, {"Core clock", "MHz", 1}, &GpuSample::core_clock_mhz,
                         &GpuSample::max_core_clock_mhz);
    if (!lane.traces.empty()) {
        return lane;
    }
    std::map<double, std::pair<const Result*, double>> by_time;
    for (const Result& result : session.results) {
        if (result.measurement && result.measurement->conditions.clock_last_mhz) {
            by_time[result.measurement->span.begin_s] = {&result,
                                                         *result.measurement->conditions.clock_last_mhz};
        }
    }
    for (const auto& [begin_s, entry] : by_time) {
        const auto& [result, mhz] = entry;
        add_reading(lane, device_number(session, result->point.device), result->measurement->span, mhz);
    }
    return lane;
}

Lane disk_lane(const Session& session) {
    Lane lane{"Others' disk", "MB/s", 10};
    for (const HostSample& sample : session.telemetry.host) {
        if (sample.other_disk_bytes_per_second) {
            add_reading(lane, std::nullopt, sample.span, *sample.other_disk_bytes_per_second / 1e6);
        }
    }
    return lane;
}

/// By the driver's account of the others' share of each card.
Lane rivals_lane(const Session& session) {
    Lane lane{"Others' GPU", "%", 100};
    for (const GpuSample& sample : session.telemetry.gpu) {
        double share = 0;
        for (const GpuClient& client : sample.others) {
            share += client.busy_share.value_or(0);
        }
        add_reading(lane, device_number(session, sample.card), sample.span, 100 * std::min(share, 1.0));
    }
    return lane;
}

Lane subject_lane(const Session& session) {
    Lane lane{"Program's CPU", "cores", 1};
    if (session.kind() == SessionKind::watch) {
        for (const HostSample& sample : session.telemetry.host) {
            add_reading(lane, std::nullopt, sample.span, sample.own_cores.value_or(0));
        }
    }
    return lane;
}

/// Room is short, so a lane for a rare disturbance is left out until there is one.
Lane from_peak(Lane lane, double least) {
    return lane.peak >= least ? lane : Lane{};
}

std::vector<Band> load_bands(const Session& session) {
    std::vector<Band> bands;
    for (const HostSample& sample : session.telemetry.host) {
        std::vector<std::string> kinds;
        for (const LoadKind kind : sample.own_loads) {
            kinds.emplace_back(label_of(kind));
        }
        const std::string label = fmt::format("our {} load", join(kinds, " + "));
        if (!bands.empty() && bands.back().label == label && bands.back().span.end_s == sample.span.begin_s) {
            bands.back().span.end_s = sample.span.end_s;
        } else if (!kinds.empty()) {
            bands.push_back({sample.span, label});
        }
    }
    return bands;
}

Span span_of(const Result& result) {
    return result.measurement ? result.measurement->span : Span{};
}

std::vector<Band> test_bands(const Session& session) {
    std::vector<Band> bands;
    if (session.kind() == SessionKind::watch) {
        bands.push_back({session.watch->span, session.watch->command.front()});
    }
    const auto starts_rerun = [&](Span span) {
        return std::ranges::any_of(session.reruns, [&](const Rerun& rerun) {
            return bands.back().span.end_s <= rerun.begin_s && rerun.begin_s <= span.begin_s;
        });
    };
    // A second attempt stands in its first's place, though it was made later.
    std::vector<std::reference_wrapper<const Result>> in_time;
    std::ranges::copy_if(session.results, std::back_inserter(in_time),
                         [](const Result& result) { return result.measurement.has_value(); });
    std::ranges::stable_sort(in_time, {}, [](const Result& result) { return span_of(result).begin_s; });
    const Point* previous = nullptr;
    for (const Result& result : in_time) {
        const Span span = span_of(result);
        if (previous == nullptr || previous->test != result.point.test ||
            previous->device != result.point.device || span.begin_s < bands.back().span.end_s ||
            starts_rerun(span)) {
            bands.push_back({span, result.point.test, device_number(session, result.point.device)});
        }
        bands.back().span.end_s = span.end_s;
        previous = &result.point;
    }
    return bands;
}

} // namespace

std::string Lane::text(double value) const {
    return fmt::format("{:.{}f} {}", value, value < 10 ? 1 : 0, unit);
}

std::string read_out(const Timeline& timeline, double time_s) {
    std::vector<std::string> lines;
    for (const auto* bands : {&timeline.tests, &timeline.loads, &timeline.findings}) {
        for (const Band& band : *bands) {
            if (band.span.begin_s <= time_s && time_s <= band.span.end_s) {
                lines.push_back(band.label);
            }
        }
    }
    for (const Lane& lane : timeline.lanes) {
        for (const Trace& trace : lane.traces) {
            const auto next = static_cast<std::size_t>(std::ranges::lower_bound(trace.times_s, time_s) -
                                                       trace.times_s.begin());
            if (next < trace.values.size() && !std::isnan(trace.values[next])) {
                lines.push_back(lane.title + ": " + lane.text(trace.values[next]));
            }
        }
    }
    return join(lines, "\n");
}

Timeline make_timeline(const Session& session, const Diagnosis& diagnosis) {
    const bool machine_only = session.kind() == SessionKind::sensors;
    Timeline timeline{
        .span = {machine_only ? std::max(0.0, session.duration_s - live_history_s) : 0,
                 std::max(session.duration_s, machine_only ? live_history_s : 1)},
        .live = !session.pending.empty() || machine_only,
        .lanes = {clock_lane(session),
                  gpu_lane(session, {"Power", "W", 1}, &GpuSample::power_w, &GpuSample::power_limit_w),
                  gpu_lane(session, {"Temperature", "°C", 100}, &GpuSample::temperature_c, nullptr),
                  subject_lane(session), host_lane(session), from_peak(disk_lane(session), 0.2),
                  from_peak(rivals_lane(session), 5)},
        .tests = test_bands(session),
        .loads = load_bands(session)};
    std::erase_if(timeline.lanes, [](const Lane& lane) { return lane.traces.empty(); });
    for (const Finding& finding : diagnosis.findings) {
        for (const Span& span : finding.spans) {
            // Between two points of one finding lies only the making of an input.
            std::vector<Band>& bands = timeline.findings;
            if (!bands.empty() && bands.back().label == finding.id &&
                span.begin_s >= bands.back().span.end_s && span.begin_s - bands.back().span.end_s < 0.5) {
                bands.back().span.end_s = span.end_s;
            } else {
                bands.push_back({span, finding.id});
            }
        }
    }
    std::ranges::stable_sort(timeline.findings, {}, [](const Band& band) { return band.span.begin_s; });
    return timeline;
}

} // namespace gpuwb
