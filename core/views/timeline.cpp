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
    Lane lane{"Other programs", "cores", 1};
    for (const HostSample& sample : session.telemetry.host) {
        add_reading(lane, std::nullopt, sample.span, sample.other_cores);
        lane.top = std::max(lane.top, static_cast<double>(sample.cores));
    }
    return lane;
}

std::vector<Band> test_bands(const Session& session) {
    std::vector<Band> bands;
    const Point* previous = nullptr;
    for (const Result& result : session.results) {
        if (!result.measurement) {
            continue;
        }
        if (previous == nullptr || previous->test != result.point.test ||
            previous->device != result.point.device) {
            bands.push_back(
                {result.measurement->span, result.point.test, device_number(session, result.point.device)});
        }
        bands.back().span.end_s = result.measurement->span.end_s;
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
    for (const auto* bands : {&timeline.tests, &timeline.findings}) {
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
    Timeline timeline{
        .duration_s = session.duration_s,
        .live = !session.pending.empty(),
        .lanes = {gpu_lane(session, {"Core clock", "MHz", 1}, &GpuSample::core_clock_mhz,
                           &GpuSample::max_core_clock_mhz),
                  gpu_lane(session, {"Power", "W", 1}, &GpuSample::power_w, &GpuSample::power_limit_w),
                  gpu_lane(session, {"Temperature", "°C", 100}, &GpuSample::temperature_c, nullptr),
                  host_lane(session)},
        .tests = test_bands(session)};
    std::erase_if(timeline.lanes, [](const Lane& lane) { return lane.traces.empty(); });
    for (const Finding& finding : diagnosis.findings) {
        for (const Span& span : finding.spans) {
            timeline.findings.push_back({span, finding.id});
        }
    }
    return timeline;
}

} // namespace gpuwb
