#include "core/model/events.hpp"

namespace gpuwb {
namespace {

void fold(Session& session, RunStarted event) {
    session = {.product_version = product_version(),
               .started = std::move(event.started),
               .request = std::move(event.request),
               .devices = std::move(event.inventory.devices),
               .problems = std::move(event.inventory.problems),
               .pending = {event.points.begin(), event.points.end()}};
}

void fold(Session& session, HostInfo host) {
    session.host = std::move(host);
}

void fold(Session& session, Result result) {
    if (!session.pending.empty()) {
        session.pending.pop_front();
    }
    if (result.measurement) {
        session.duration_s = std::max(session.duration_s, result.measurement->span.end_s);
    }
    session.results.push_back(std::move(result));
}

void fold(Session& session, HostSample sample) {
    session.duration_s = std::max(session.duration_s, sample.span.end_s);
    session.telemetry.host.push_back(std::move(sample));
}

void fold(Session& session, GpuSample sample) {
    session.duration_s = std::max(session.duration_s, sample.span.end_s);
    session.telemetry.gpu.push_back(std::move(sample));
}

void fold(Session& session, SensorGap gap) {
    if (std::ranges::count(session.telemetry.gaps, gap) == 0) {
        session.telemetry.gaps.push_back(std::move(gap));
    }
}

void fold(Session& session, RunEnded event) {
    for (Point& point : session.pending) {
        session.results.push_back({std::move(point), Status::cancelled, "the run was stopped first"});
    }
    session.pending.clear();
    session.duration_s = std::max(session.duration_s, event.time_s);
}

} // namespace

void fold_into(Session& session, Event event) {
    std::visit([&](auto& content) { fold(session, std::move(content)); }, event);
}

} // namespace gpuwb
