#include "core/worker/local_work.hpp"

#include "core/experiments/plan.hpp"
#include "core/model/errors.hpp"
#include "core/model/text.hpp"
#include "core/system/process.hpp"
#include "core/telemetry/host_info.hpp"
#include "core/telemetry/system_gpus.hpp"
#include "core/worker/failures.hpp"
#include "core/worker/watchdog.hpp"

#include <fmt/core.h>

#include <thread>

namespace gpuwb {
namespace {

using namespace std::chrono_literals;

/// How a worker ended: `ok` if it said Done.
struct WorkerOutcome {
    Status status = Status::ok;
    std::string reason;
    Cause cause;
};

WorkerOutcome worker_failure(std::string reason) {
    return {Status::error, std::move(reason), {CauseKind::worker_failed}};
}

/// Telemetry goes on while a driver hangs, so it is no sign of progress.
bool is_progress(const Message& message) {
    return !std::holds_alternative<HostSample>(message) && !std::holds_alternative<GpuSample>(message) &&
           !std::holds_alternative<SensorGap>(message) && !std::holds_alternative<CardStatus>(message);
}

WorkerOutcome crash_of(Process& process) {
    const ExitStatus ending = process.end(200ms);
    std::string reason = fmt::format("the worker process ended ({})", describe(ending));
    if (ending.kind == ExitStatus::Kind::killed) {
        reason += ", as it does when the system runs out of memory";
    }
    if (const std::string words = process.last_error_line(); !words.empty()) {
        reason += "; it last printed: " + words;
    }
    return {Status::crashed, reason, cause_of_exit(CauseKind::crash, ending)};
}

WorkerOutcome hang_after(double deadline_s) {
    return {
        Status::timed_out,
        fmt::format("no progress for {:g} s: the driver hung, or one operation of this size takes longer, "
                    "in which case gpuwb run --deadline SECONDS allows more",
                    deadline_s),
        {.kind = CauseKind::hang, .waited_s = deadline_s}};
}

/// Gives the line's message to `receive`, or says how the worker has ended with it.
std::optional<WorkerOutcome> handle_line(const std::string& line, Watchdog& watchdog,
                                         const std::function<void(Message)>& receive) {
    if (const auto other = line.starts_with(hello_start) ? other_release(line) : std::nullopt) {
        return worker_failure(
            fmt::format("the worker is {}, and this program version {}", *other, product_version()));
    }
    Message message = decode_message(line);
    if (std::holds_alternative<Done>(message)) {
        return WorkerOutcome{};
    }
    watchdog = is_progress(message) ? Watchdog() : watchdog;
    receive(std::move(message));
    return std::nullopt;
}

WorkerOutcome read_until_end(Process& process, double deadline_s, const std::stop_token& stop,
                             const std::function<void(Message)>& receive) {
    const auto acknowledge = [&](Message message) {
        const bool result =
            std::holds_alternative<Result>(message) || std::holds_alternative<MeasuredAgain>(message);
        receive(std::move(message));
        if (result && !stop.stop_requested()) {
            process.send("\n");
        }
    };
    for (Watchdog watchdog; watchdog.seconds() <= deadline_s;) {
        // After a stop, what has already come is still read: it may be a finished point.
        const bool stopping = stop.stop_requested();
        if (const auto line = process.read_line(stopping ? 0ms : 50ms)) {
            if (auto ending = handle_line(*line, watchdog, acknowledge)) {
                return std::move(*ending);
            }
        } else if (stopping) {
            return {Status::cancelled};
        } else if (process.output_ended()) {
            return crash_of(process);
        }
    }
    return hang_after(deadline_s);
}

WorkerOutcome run_in_worker(const Supervisor& supervisor, const Job& job, const std::stop_token& stop,
                            const std::function<void(Message)>& receive) {
    if (stop.stop_requested()) {
        return {Status::cancelled};
    }
    try {
        Process process(supervisor.worker_command, encode(job));
        return read_until_end(process, supervisor.deadline_s, stop, receive);
    } catch (const std::system_error& error) {
        return worker_failure(error.what());
    } catch (const std::runtime_error& error) {
        return worker_failure(fmt::format("the worker sent a line that cannot be read: {}", error.what()));
    }
}

/// Emits the message if it belongs in a session.
void emit_if_event(const Supervisor& supervisor, Message message, const Supervisor::Emit& emit) {
    if (auto* sample = std::get_if<HostSample>(&message)) {
        sample->own_loads = supervisor.own_loads();
    }
    if (auto event = event_of(std::move(message))) {
        emit(std::move(*event));
    }
}

/// Gives `job` to one worker, and removes the points that got a result, which is at least one unless stopped.
void measure_in_worker(const Supervisor& supervisor, RunJob& job, const Supervisor::Emit& emit,
                       const std::stop_token& stop) {
    std::size_t answered = 0;
    bool opened = false;
    std::optional<Point> retried;
    const WorkerOutcome ending = run_in_worker(supervisor, job, stop, [&](Message message) {
        opened = opened || std::holds_alternative<Alive>(message);
        if (const auto* retrying = std::get_if<Retrying>(&message)) {
            retried = retrying->point;
        }
        answered += std::holds_alternative<Result>(message) ? 1 : 0;
        emit_if_event(supervisor, std::move(message), emit);
    });
    job.points.erase(job.points.begin(),
                     job.points.begin() + static_cast<std::ptrdiff_t>(std::min(answered, job.points.size())));
    if (ending.status == Status::cancelled || (ending.status == Status::ok && answered > 0)) {
        return;
    }
    const WorkerOutcome fault =
        ending.status == Status::ok ? worker_failure("the worker ended without an answer") : ending;
    if (retried) {
        emit(MeasuredAgain{unmeasured(*retried, fault.status, fault.cause, fault.reason)});
    }
    // A fault costs the point in hand. One before the device was open would recur at every point.
    const std::size_t lost = std::min(opened ? 1 : job.points.size(), job.points.size());
    for (std::size_t i = 0; i < lost; ++i) {
        emit(unmeasured(job.points[i], fault.status, fault.cause, fault.reason));
    }
    job.points.erase(job.points.begin(), job.points.begin() + static_cast<std::ptrdiff_t>(lost));
}

struct Listing {
    Inventory found;
    std::vector<std::string> begun;    ///< The backends that the worker got to.
    std::optional<Loading> unfinished; ///< The one that it ended in.
    WorkerOutcome ending;
};

void add_to(Inventory& all, const Inventory& more) {
    all.devices.insert(all.devices.end(), more.devices.begin(), more.devices.end());
    all.problems.insert(all.problems.end(), more.problems.begin(), more.problems.end());
}

Listing list_in_worker(const Supervisor& supervisor, const ListJob& job, const std::stop_token& stop) {
    Listing listing;
    listing.ending = run_in_worker(supervisor, job, stop, [&](Message message) {
        if (const auto* next = std::get_if<Loading>(&message)) {
            listing.begun.push_back(next->backend);
            listing.unfinished = *next;
        } else if (const auto* found = std::get_if<Inventory>(&message)) {
            add_to(listing.found, *found);
            listing.unfinished.reset();
        }
    });
    return listing;
}

/// A link at rest runs slower than it can, so only what does not change is kept.
void add_paths(std::vector<DeviceInfo>& devices) {
    for (DeviceInfo& device : devices) {
        device.path = device.pci_address ? read_card_path(sensor_root(), *device.pci_address) : CardPath{};
        device.path.thread_numa_node.reset();
        for (Hop& hop : device.path.hops) {
            hop.now.reset();
        }
    }
}

/// After a backend has ended in `failure` with all its drivers, gives each of them a worker of its own.
Inventory list_drivers_apart(const Supervisor& supervisor, const Loading& failed,
                             const WorkerOutcome& failure, const std::stop_token& stop) {
    const auto problem = [&](const std::string& driver, const WorkerOutcome& ending) {
        return Problem{failed.backend,
                       fmt::format("while listing devices{}, {}", driver.empty() ? "" : " with " + driver,
                                   ending.reason),
                       "Reinstall or remove the faulty driver.", ending.cause};
    };
    if (failed.drivers.size() <= 1) {
        return {.problems = {problem(join(failed.drivers), failure)}};
    }
    Inventory all;
    bool has_culprit = false;
    for (const std::string& driver : failed.drivers) {
        Listing listing = list_in_worker(supervisor, {.backend = failed.backend, .driver = driver}, stop);
        for (std::size_t i = 0; i < listing.found.devices.size(); ++i) {
            listing.found.devices[i].lone_driver = LoneDriver{driver, i};
        }
        add_to(all, listing.found);
        if (is_failure(listing.ending.status)) {
            all.problems.push_back(problem(driver, listing.ending));
            has_culprit = true;
        }
    }
    if (!has_culprit) {
        all.problems.push_back(problem("all its drivers at once", failure));
        all.problems.back().remedy =
            "Each works alone, and is used so here. Other programs may need one removed.";
    }
    std::ranges::stable_partition(all.devices,
                                  [](const DeviceInfo& device) { return device.kind == DeviceKind::gpu; });
    for (std::size_t i = 0; i < all.devices.size(); ++i) {
        all.devices[i].id = fmt::format("{}:{}", failed.backend, i);
    }
    return all;
}

} // namespace

HostLock acquire_host_lock(const Supervisor& supervisor, const std::stop_token& stop) {
    HostLock lock;
    for (std::string last_notice; !stop.stop_requested(); std::this_thread::sleep_for(100ms)) {
        std::optional<std::string> holder;
        try {
            holder = lock.take_or_name_holder();
        } catch (const InputError& error) {
            supervisor.notify(
                {NoticeKind::warning,
                 fmt::format("{}; a second measurement on this machine would not wait for this one",
                             error.what())});
        }
        if (!holder) {
            break;
        }
        const std::string busy = fmt::format("{} is measuring on {}", *holder, Supervisor::local_host_name());
        if (!supervisor.waits) {
            throw InputError(busy);
        }
        if (std::exchange(last_notice, busy) != busy) {
            supervisor.notify({NoticeKind::waiting, busy + "; waiting for it to finish"});
        }
    }
    return lock;
}

Inventory list_here(const Supervisor& supervisor, const std::stop_token& stop) {
    Inventory all;
    ListJob job;
    for (bool again = true; again;) {
        const Listing listing = list_in_worker(supervisor, job, stop);
        add_to(all, listing.found);
        job.skip.insert(job.skip.end(), listing.begun.begin(), listing.begun.end());
        again = is_failure(listing.ending.status) && listing.unfinished;
        if (again) {
            add_to(all, list_drivers_apart(supervisor, *listing.unfinished, listing.ending, stop));
        } else if (is_failure(listing.ending.status)) {
            all.problems.push_back({"worker", listing.ending.reason, "Build or install GPU Workbench again.",
                                    listing.ending.cause});
        }
    }
    account_for_gpus(all, read_system_gpus(sensor_root()));
    identify_cards(all.devices);
    add_paths(all.devices);
    return all;
}

void measure_here(const Supervisor& supervisor, const Plan& plan, const Inventory& inventory,
                  const std::vector<std::uint64_t>& carriers, const Supervisor::Emit& emit,
                  const std::stop_token& stop) {
    const Stopwatch clock(plan.elapsed_s);
    for (const DeviceInfo& device : inventory.devices) {
        RunJob job{.device = device,
                   .preset = plan.preset,
                   .epoch_s = clock.epoch_s(),
                   .sensors_off = plan.sensors_off,
                   .carriers = carriers,
                   .past = plan.past,
                   .peers = peers_of(device, inventory.devices, plan.devices)};
        std::ranges::copy_if(plan.points, std::back_inserter(job.points),
                             [&](const Point& point) { return point.device == device.id; });
        while (!job.points.empty() && !stop.stop_requested()) {
            measure_in_worker(supervisor, job, emit, stop);
        }
    }
    emit(RunEnded{clock.seconds()});
}

void monitor_here(const Supervisor& supervisor, const MonitorScope& scope, const Supervisor::Emit& emit,
                  const std::stop_token& stop) {
    const Stopwatch& clock = scope.clock;
    const WorkerOutcome ending =
        run_in_worker(supervisor, MonitorJob{scope.root, scope.for_subject, clock.epoch_s()}, stop,
                      [&](Message message) { emit_if_event(supervisor, std::move(message), emit); });
    if (is_failure(ending.status)) {
        emit(SensorGap{host_source, "the sensors stopped: " + ending.reason});
    }
    emit(RunEnded{clock.seconds()});
}

} // namespace gpuwb
