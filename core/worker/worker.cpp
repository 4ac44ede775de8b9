#include "core/worker/worker.hpp"

#include "core/experiments/catalogue.hpp"
#include "core/experiments/plan.hpp"
#include "core/measure/bench.hpp"
#include "core/model/errors.hpp"
#include "core/model/text.hpp"
#include "core/system/process.hpp"
#include "core/telemetry/host_info.hpp"
#include "core/telemetry/recorder.hpp"
#include "core/worker/outbox.hpp"
#include "core/worker/plugins.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

Job read_job() {
    try {
        return decode_job(read_line_and_follow_parent());
    } catch (const std::runtime_error& error) {
        throw InputError(fmt::format(
            "the worker needs a job on standard input, and {}; gpuwb run and the window start it themselves",
            error.what()));
    }
}

/// Leaves without destructors: drivers hang and crash in theirs, and the system frees everything anyway.
[[noreturn]] void finish(Outbox& outbox) {
    outbox.send(Done{});
    std::_Exit(0);
}

[[noreturn]] void perform(const ListJob& job, Outbox& outbox) {
    for (const std::string& name : backend_names(plugin_folder())) {
        if (std::ranges::count(job.skip, name) == 0) {
            outbox.send(Loading{name});
            outbox.send(load_backend(plugin_folder(), name).list());
        }
    }
    finish(outbox);
}

std::unique_ptr<Device> open_device(const LoadedBackend& loaded, const DeviceInfo& wanted) {
    const Inventory inventory = loaded.list();
    const DeviceInfo* found = find_device(inventory.devices, wanted.id);
    if (found == nullptr || found->name != wanted.name || found->uuid != wanted.uuid) {
        throw std::runtime_error(inventory.problems.empty() ? "it is no longer the device that was listed"
                                                            : inventory.problems.front().reason);
    }
    return loaded.backend->open(found - inventory.devices.data());
}

Result measure(const Point& point, const DeviceInfo& device, std::optional<std::uint64_t> free_host_bytes,
               Bench& bench) {
    try {
        const Experiment* experiment = find_experiment(point.test);
        if (experiment == nullptr) {
            return {point, Status::unsupported, "the worker does not know this test"};
        }
        if (auto reason = misfit(experiment->footprint(point.params), device, free_host_bytes)) {
            return {point, Status::unsupported, std::move(reason)};
        }
        return {point, Status::ok, std::nullopt, experiment->measure(point.params, bench)};
    } catch (const Unsupported& error) {
        return {point, Status::unsupported, error.what()};
    } catch (const std::bad_alloc&) {
        return {point, Status::unsupported, "the host has too little free memory"};
    } catch (const WrongResult& error) {
        return {point, Status::wrong_result, error.what()};
    } catch (const std::exception& error) {
        return {point, Status::error, error.what()};
    }
}

/// Stops after a failure, from which the driver may not recover within this process.
void measure_points(const RunJob& job, Device& device, Stopwatch clock, Outbox& outbox) {
    constexpr double heartbeat_s = 0.5;
    double reported_s = clock.seconds();
    Bench bench(device, policy_of(job.preset), [&] {
        const double now_s = clock.seconds();
        if (now_s - reported_s >= heartbeat_s) {
            outbox.post(Alive{});
            reported_s = now_s;
        }
        return now_s;
    });
    const auto free_host_bytes = read_free_memory("/");
    for (const Point& point : job.points) {
        Result result = measure(point, job.device, free_host_bytes, bench);
        const bool failed = is_failure(result.status);
        outbox.send(std::move(result));
        if (failed) {
            return;
        }
    }
}

[[noreturn]] void perform(const RunJob& job, Outbox& outbox) {
    const Stopwatch clock(job.clock_s);
    std::optional<Recorder> recorder(std::in_place, job.device, clock, [&](SensorReport report) {
        std::visit([&](auto& content) { outbox.post(std::move(content)); }, report);
    });
    const LoadedBackend loaded = load_backend(plugin_folder(), split(job.device.id, ':').front());
    std::unique_ptr<Device> device;
    try {
        device = open_device(loaded, job.device);
    } catch (const std::exception& error) {
        for (const Point& point : job.points) {
            outbox.send(Result{point, Status::error,
                               fmt::format("{} could not be opened: {}", job.device.id, error.what())});
        }
    }
    if (device) {
        outbox.send(Alive{});
        measure_points(job, *device, clock, outbox);
    }
    recorder.reset();
    finish(outbox);
}

} // namespace

void serve() {
    const Job job = read_job();
    Outbox outbox(take_standard_output());
    outbox.send(Hello{product_version(), read_host_info("/")});
    if (const auto* list = std::get_if<ListJob>(&job)) {
        perform(*list, outbox);
    }
    perform(std::get<RunJob>(job), outbox);
}

} // namespace gpuwb
