#include "core/worker/run_job.hpp"

#include "core/diagnosis/second_look.hpp"
#include "core/experiments/catalogue.hpp"
#include "core/experiments/plan.hpp"
#include "core/measure/bench.hpp"
#include "core/telemetry/host_info.hpp"
#include "core/telemetry/recorder.hpp"
#include "core/worker/cold_start.hpp"
#include "core/worker/failures.hpp"
#include "core/worker/load.hpp"
#include "core/worker/plausibility.hpp"
#include "core/worker/plugins.hpp"
#include "core/worker/supervisor.hpp"

#include <fmt/core.h>

#include <mutex>

namespace gpuwb {
namespace {

/// The load that a test has asked for. Starting one is slow, so it is kept until another is asked for.
class StagedLoad {
public:
    explicit StagedLoad(const DeviceInfo& device) : device_(&device) {}

    void set(LoadKind kind, bool on) {
        try {
            // Renewed while it is off, long before it would reach its time limit.
            if (!load_ || load_->kind() != kind || (!on && age_.seconds() > longest_load_s / 2.0)) {
                load_.emplace(Supervisor::local_worker(), kind, *device_);
                age_ = Stopwatch();
            }
            load_->set(on);
        } catch (const std::runtime_error& error) {
            end();
            throw Unsupported(error.what(), {CauseKind::load_failed});
        }
    }
    void end() { load_.reset(); }

private:
    const DeviceInfo* device_;
    std::optional<Load> load_;
    Stopwatch age_;
};

Result measure(const Point& point, std::optional<std::uint64_t> free_host_bytes, Stopwatch age,
               Bench& bench) {
    try {
        const Experiment* experiment = find_experiment(point.test);
        if (experiment == nullptr) {
            throw Unsupported("the worker does not know this test");
        }
        const Footprint footprint = experiment->footprint(point.params, bench.device());
        if (const auto reason = why_too_large(footprint, bench.device(), free_host_bytes)) {
            const bool fits_device = !why_too_large(footprint, bench.device(), std::nullopt);
            throw Unsupported(*reason, {fits_device ? CauseKind::host_memory : CauseKind::device_memory});
        }
        return {point, Status::ok, std::nullopt, bench.checking_timer([&] {
                    Measurement measurement = measure_point(*experiment, point.params, bench);
                    drop_impossible(measurement, age.seconds());
                    return measurement;
                })};
    } catch (const std::exception&) {
        return result_of_exception(point);
    }
}

Instruments instruments_of(Stopwatch clock, const Recorder* recorder, Outbox& outbox) {
    Instruments instruments{.now = [clock, &outbox, reported_s = clock.seconds()]() mutable {
        const double now_s = clock.seconds();
        if (now_s - reported_s >= heartbeat_s) {
            outbox.post(Alive{});
            reported_s = now_s;
        }
        return now_s;
    }};
    if (recorder != nullptr) {
        instruments.probes = true;
        instruments.gpu_sample = [recorder] { return recorder->latest_gpu_sample(); };
        instruments.throttled_s = quota_stop_timer(sensor_root());
    }
    return instruments;
}

/// This worker's part of the session, from which the rules choose the points to measure again.
class OwnRecord {
public:
    explicit OwnRecord(const RunJob& job) : session_{.devices = {job.device}, .past = job.past} {}

    /// From any thread.
    void add(Event event) {
        const std::scoped_lock lock(mutex_);
        fold_into(session_, std::move(event));
    }

    /// Each with the time that its last attempt sampled for.
    std::vector<std::pair<Point, double>> points_to_repeat() {
        const std::scoped_lock lock(mutex_);
        std::vector<std::pair<Point, double>> points;
        for (const std::size_t index : worth_another_attempt(session_)) {
            const Result& result = session_.results[index];
            points.emplace_back(result.point, result.measurement ? result.measurement->span.length_s() : 0);
        }
        return points;
    }

private:
    std::mutex mutex_;
    Session session_;
};

/// Repeats disturbed and surprising points until none is left or the time is spent. `repeat` says whether to
/// go on.
void take_second_looks(OwnRecord& record, double budget_s, const std::function<bool(const Point&)>& repeat) {
    const Stopwatch spent;
    for (bool any = true; any;) {
        any = false;
        for (const auto& [point, length_s] : record.points_to_repeat()) {
            if (spent.seconds() + length_s > budget_s) {
                continue;
            }
            if (!repeat(point)) {
                return;
            }
            any = true;
        }
    }
}

void measure_points(const RunJob& job, Device& device, Instruments instruments, OwnRecord& record,
                    Receipts& receipts, Outbox& outbox) {
    const Stopwatch age;
    StagedLoad load(job.device);
    instruments.switch_load = [&load](LoadKind kind, bool on) { load.set(kind, on); };
    instruments.free_host_bytes = [] { return read_free_memory("/"); };
    instruments.start_cold = [&] { return start_cold(Supervisor::local_worker(), job.device); };
    instruments.peers = job.peers;
    instruments.open_peer = [](const DeviceInfo& peer) {
        const auto open = std::make_shared<OpenDevice>(open_device(peer));
        return std::shared_ptr<Device>(open, open->device.get());
    };
    if (const auto address = job.device.pci_address; address && !job.sensors_off) {
        instruments.card_path = [root = sensor_root(), address = *address] {
            return read_card_path(root, address);
        };
    }
    Bench bench(device, job.device, policy_of(job.preset), std::move(instruments));
    const auto free_host_bytes = read_free_memory("/");
    for (const Point& point : job.points) {
        Result result = measure(point, free_host_bytes, age, bench);
        // A test that has counted its wrong results goes on with the device as it is.
        const bool needs_new_worker = is_failure(result.status) && !result.measurement;
        if (result.status != Status::ok) {
            load.end(); // it may have been left on
        }
        record.add(result);
        outbox.send(std::move(result));
        if (needs_new_worker) {
            return;
        }
        receipts.take();
    }
    load.end();
    take_second_looks(record, time_for_other_attempts_s(age.seconds()), [&](const Point& point) {
        outbox.send(Retrying{point});
        MeasuredAgain again{measure(point, free_host_bytes, age, bench)};
        const Status status = again.result.status;
        // A point that no longer fits, beside another program's memory, keeps the figure that it has.
        if (status != Status::unsupported) {
            record.add(again);
            outbox.send(std::move(again));
            receipts.take();
        }
        return status == Status::ok;
    });
}

} // namespace

void perform_run(const RunJob& job, Receipts& receipts, Outbox& outbox) {
    const Stopwatch clock = Stopwatch::from_epoch(job.epoch_s);
    OwnRecord record(job);
    std::unique_ptr<Recorder> recorder;
    if (job.sensors_off) {
        for (const std::string& source : {std::string(host_source), job.device.card}) {
            outbox.send(SensorGap{source, "the sensors were switched off"});
        }
    } else {
        OwnWork own = OwnWork::of_this_thread();
        own.carriers = job.carriers;
        recorder = std::make_unique<Recorder>(
            SensorSources::under(sensor_root()), own, &job.device, clock, [&](SensorReport report) {
                std::visit([&](const auto& reading) { record.add(reading); }, report);
                outbox.post_any(std::move(report));
            });
    }
    // Never destroyed: drivers hang and crash in their destructors, and the process is about to end.
    static auto& open = *std::make_unique<OpenDevice>().release();
    try {
        open = open_device(job.device);
    } catch (const std::exception& error) {
        Cause cause = cause_of(result_of_exception({}));
        cause.kind = cause.kind == CauseKind::device_held ? cause.kind : CauseKind::not_opened;
        for (const Point& point : job.points) {
            outbox.send(unmeasured(point, Status::error, cause,
                                   fmt::format("{} could not be opened: {}", job.device.id, error.what())));
        }
        return;
    }
    outbox.send(Alive{});
    measure_points(job, *open.device, instruments_of(clock, recorder.get(), outbox), record, receipts,
                   outbox);
}

} // namespace gpuwb
