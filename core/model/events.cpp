#include "core/model/events.hpp"

#include "core/model/averages.hpp"

#include <set>
#include <utility>

namespace gpuwb {
namespace {

void fold(Session& session, RunStarted event) {
    session = {.product_version = product_version(),
               .started = std::move(event.started),
               .request = std::move(event.request),
               .devices = std::move(event.inventory.devices),
               .problems = std::move(event.inventory.problems),
               .past = std::move(event.past),
               .pending = {event.points.begin(), event.points.end()}};
}

void fold(Session& session, RerunStarted event) {
    session = std::move(event.earlier);
    Rerun& rerun = session.reruns.emplace_back(
        Rerun{std::move(event.started), session.duration_s, {}, std::move(event.added)});
    std::vector<bool> replaced(session.results.size());
    for (const std::size_t index : event.indices) {
        session.pending.push_back(session.results.at(index).point);
        rerun.replaced.push_back(std::move(session.results[index]));
        replaced[index] = true;
    }
    std::vector<Result> kept;
    for (std::size_t i = 0; i < replaced.size(); ++i) {
        if (!replaced[i]) {
            kept.push_back(std::move(session.results[i]));
        }
    }
    session.results = std::move(kept);
    if (rerun.added) {
        session.pending = {event.points.begin(), event.points.end()};
        std::erase_if(session.superseded, [&](const Result& attempt) {
            return std::ranges::count(event.points, attempt.point) > 0;
        });
    }
}

void fold(Session& session, Inventory cards) {
    session.devices = std::move(cards.devices);
    session.problems = std::move(cards.problems);
}

void fold(Session& session, Baseline baseline) {
    session.telemetry.baselines.push_back(std::move(baseline));
}

void fold(Session& session, Watch watch) {
    session.duration_s = std::max(session.duration_s, watch.span.end_s);
    session.watch = std::move(watch);
}

void fold(Session& session, ProgramTrace trace) {
    if (!trace.slices.empty()) {
        session.duration_s = std::max(session.duration_s, trace.slices.back().span.end_s);
    }
    session.trace = std::move(trace);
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
        for (DeviceInfo& device : session.devices) {
            if (device.id == result.point.device &&
                result.measurement->conditions.reads_host_memory_in_place) {
                device.shares_host_memory = true; // whatever its driver said
            }
        }
    }
    session.results.push_back(std::move(result));
}

void fold(Session& session, MeasuredAgain event) {
    const auto earlier = std::ranges::find(session.results, event.result.point, &Result::point);
    if (earlier == session.results.end()) {
        return;
    }
    if (event.result.measurement) {
        session.duration_s = std::max(session.duration_s, event.result.measurement->span.end_s);
    }
    session.superseded.push_back(std::exchange(*earlier, std::move(event.result)));
}

void fold(Session& session, HostSample sample) {
    session.duration_s = std::max(session.duration_s, sample.span.end_s);
    session.telemetry.host.push_back(std::move(sample));
}

void fold(Session& session, GpuSample sample) {
    session.duration_s = std::max(session.duration_s, sample.span.end_s);
    session.telemetry.gpu.push_back(std::move(sample));
}

// Each worker starts with a status, which is mostly the one that the last worker left.
void fold(Session& session, CardStatus status) {
    std::vector<CardStatus>& all = session.telemetry.card_statuses;
    CardStatus before = latest_status(session.telemetry, status.card);
    before.time_s = status.time_s;
    if (before != status || std::ranges::count(all, status.card, &CardStatus::card) == 0) {
        all.push_back(std::move(status));
    }
}

void fold(Session& session, SensorGap gap) {
    if (std::ranges::count(session.telemetry.gaps, gap) == 0) {
        session.telemetry.gaps.push_back(std::move(gap));
    }
}

void fold(Session& session, RunEnded event) {
    std::vector<Result> none;
    std::vector<Result>& replaced = session.reruns.empty() ? none : session.reruns.back().replaced;
    for (Point& point : session.pending) {
        if (const auto earlier = std::ranges::find(replaced, point, &Result::point);
            earlier != replaced.end()) {
            session.results.push_back(std::move(*earlier));
            replaced.erase(earlier);
        } else {
            session.results.push_back(unmeasured(std::move(point), Status::cancelled, {CauseKind::stopped}));
        }
    }
    session.pending.clear();
    session.duration_s = std::max(session.duration_s, event.time_s);
}

} // namespace

void fold_into(Session& session, Event event) {
    std::visit([&](auto& content) { fold(session, std::move(content)); }, event);
}

void forget_before(Session& session, double time_s) {
    const auto is_old = [time_s](const auto& sample) { return sample.span.end_s < time_s; };
    std::erase_if(session.telemetry.host, is_old);
    std::erase_if(session.telemetry.gpu, is_old);

    std::vector<CardStatus>& statuses = session.telemetry.card_statuses;
    std::set<std::string> known_then;
    for (auto status = statuses.end(); status != statuses.begin();) {
        --status;
        if (status->time_s < time_s && !known_then.insert(status->card).second) {
            status = statuses.erase(status);
        }
    }
}

} // namespace gpuwb
