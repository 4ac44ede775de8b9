#include "core/worker/supervisor.hpp"

#include "core/model/text.hpp"
#include "core/system/files.hpp"
#include "core/system/process.hpp"
#include "core/telemetry/host_info.hpp"
#include "core/worker/protocol.hpp"

#include <fmt/chrono.h>

namespace gpuwb {
namespace {

/// How a worker ended: `ok` if it said Done.
struct Ending {
    Status status = Status::ok;
    std::string reason;
};

/// Telemetry goes on while a driver hangs, so it is no sign of progress.
bool is_progress(const Message& message) {
    return !std::holds_alternative<HostSample>(message) && !std::holds_alternative<GpuSample>(message) &&
           !std::holds_alternative<SensorGap>(message);
}

Ending crash_of(Process& process) {
    std::string reason =
        fmt::format("the worker process ended ({})", process.end(std::chrono::milliseconds(200)));
    if (const std::string last_words = split(trim(process.error_tail()), '\n').back(); !last_words.empty()) {
        reason += fmt::format("; it last printed: {:.300}", last_words);
    }
    return {Status::crashed, reason};
}

Ending converse(const Supervisor& supervisor, const Job& job, const std::stop_token& stop,
                const std::function<void(Message)>& receive) {
    try {
        Process process(supervisor.worker_command, encode(job));
        for (Stopwatch silence; !stop.stop_requested();) {
            if (const auto line = process.read_line(std::chrono::milliseconds(50))) {
                Message message = decode_message(*line);
                if (std::holds_alternative<Done>(message)) {
                    return {};
                }
                if (const auto* hello = std::get_if<Hello>(&message);
                    hello != nullptr && hello->version != product_version()) {
                    return {Status::error, fmt::format("the worker is version {}, and this program {}",
                                                       hello->version, product_version())};
                }
                silence = is_progress(message) ? Stopwatch() : silence;
                receive(std::move(message));
            } else if (process.output_ended()) {
                return crash_of(process);
            } else if (silence.seconds() > supervisor.deadline_s) {
                return {
                    Status::timed_out,
                    fmt::format(
                        "no progress for {:g} s: the driver hung, or one operation of this size takes longer",
                        supervisor.deadline_s)};
            }
        }
        return {Status::cancelled};
    } catch (const std::system_error& error) {
        return {Status::error, error.what()};
    } catch (const std::runtime_error& error) {
        return {Status::error, fmt::format("the worker sent a line that cannot be read: {}", error.what())};
    }
}

/// Emits the message if it belongs in a session.
void pass_on(const Supervisor& supervisor, Message message, const std::function<void(Event)>& emit) {
    if (auto* sample = std::get_if<HostSample>(&message)) {
        sample->own_loads = supervisor.own_loads();
    }
    std::visit(
        [&]<class Content>(Content& content) {
            if constexpr (std::is_same_v<Content, Hello>) {
                emit(std::move(content.host));
            } else if constexpr (std::is_constructible_v<Event, Content>) {
                emit(std::move(content));
            }
        },
        message);
}

/// Gives `job` to one worker, and removes the points that got a result, which is at least one unless stopped.
void run_worker(const Supervisor& supervisor, RunJob& job, const std::function<void(Event)>& emit,
                const std::stop_token& stop) {
    std::size_t answered = 0;
    bool opened = false;
    const Ending ending = converse(supervisor, job, stop, [&](Message message) {
        opened = opened || std::holds_alternative<Alive>(message);
        answered += std::holds_alternative<Result>(message) ? 1 : 0;
        pass_on(supervisor, std::move(message), emit);
    });
    job.points.erase(job.points.begin(),
                     job.points.begin() + static_cast<std::ptrdiff_t>(std::min(answered, job.points.size())));
    if (ending.status == Status::cancelled || (ending.status == Status::ok && answered > 0)) {
        return;
    }
    // A fault costs the point in hand. One before the device was open would recur at every point.
    const std::size_t lost = std::min(opened ? 1 : job.points.size(), job.points.size());
    for (std::size_t i = 0; i < lost; ++i) {
        emit(ending.status == Status::ok
                 ? Result{job.points[i], Status::error, "the worker ended without an answer"}
                 : Result{job.points[i], ending.status, ending.reason});
    }
    job.points.erase(job.points.begin(), job.points.begin() + static_cast<std::ptrdiff_t>(lost));
}

void measure(const Supervisor& supervisor, const Request& request, const Inventory& inventory,
             const std::vector<Point>& points, Stopwatch clock, const std::function<void(Event)>& emit,
             const std::stop_token& stop) {
    for (const DeviceInfo& device : inventory.devices) {
        RunJob job{.device = device, .preset = request.preset, .sensors_off = request.sensors_off};
        std::ranges::copy_if(points, std::back_inserter(job.points),
                             [&](const Point& point) { return point.device == device.id; });
        while (!job.points.empty() && !stop.stop_requested()) {
            job.clock_s = clock.seconds();
            run_worker(supervisor, job, emit, stop);
        }
    }
    emit(RunEnded{clock.seconds()});
}

std::string utc_now() {
    return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
}

} // namespace

std::string Supervisor::local_host_name() {
    return read_host_info("/").name;
}

std::vector<std::string> Supervisor::local_worker() {
    return {(program_folder() / "gpuwb").string(), "worker"};
}

Inventory Supervisor::list_devices(const std::stop_token& stop) const {
    Inventory all;
    ListJob job;
    for (bool again = true; again;) {
        std::string loading;
        const Ending ending = converse(*this, job, stop, [&](Message message) {
            if (const auto* next = std::get_if<Loading>(&message)) {
                loading = job.skip.emplace_back(next->backend);
            } else if (const auto* found = std::get_if<Inventory>(&message)) {
                all.devices.insert(all.devices.end(), found->devices.begin(), found->devices.end());
                all.problems.insert(all.problems.end(), found->problems.begin(), found->problems.end());
                loading.clear();
            }
        });
        again = is_failure(ending.status) && !loading.empty();
        if (again) {
            all.problems.push_back({loading, "while listing devices, " + ending.reason,
                                    "Reinstall or remove the faulty driver."});
        } else if (is_failure(ending.status)) {
            all.problems.push_back({"worker", ending.reason, "Build or install GPU Workbench again."});
        }
    }
    identify_cards(all.devices);
    return all;
}

void Supervisor::run(const Request& request, const Inventory& inventory, const std::vector<Point>& points,
                     const std::function<void(Event)>& emit, const std::stop_token& stop) const {
    emit(RunStarted{utc_now(), request, inventory, points});
    measure(*this, request, inventory, points, Stopwatch(), emit, stop);
}

void Supervisor::rerun(const Session& earlier, const std::vector<std::size_t>& results,
                       const Inventory& inventory, const std::function<void(Event)>& emit,
                       const std::stop_token& stop) const {
    std::vector<Point> points;
    points.reserve(results.size());
    for (const std::size_t index : results) {
        points.push_back(earlier.results.at(index).point);
    }
    emit(RerunStarted{utc_now(), earlier, results});
    measure(*this, earlier.request, inventory, points, Stopwatch(earlier.duration_s), emit, stop);
}

void Supervisor::monitor(const MonitorScope& scope, const std::function<void(Event)>& emit,
                         const std::stop_token& stop) const {
    const Stopwatch clock;
    emit(RunStarted{utc_now()});
    const Ending ending = converse(*this, MonitorJob{scope.root, scope.for_subject, clock.seconds()}, stop,
                                   [&](Message message) { pass_on(*this, std::move(message), emit); });
    if (is_failure(ending.status)) {
        emit(SensorGap{host_source, "the sensors stopped: " + ending.reason});
    }
    emit(RunEnded{clock.seconds()});
}

} // namespace gpuwb
