#include "core/telemetry/host_sensor.hpp"

#include "core/model/text.hpp"

#include <utility>

#include <unistd.h>

namespace gpuwb {
namespace {

// Reading every process costs milliseconds, so it waits until there is a load to name.
constexpr double load_worth_naming_cores = 0.4;
constexpr double least_program_cores = 0.1;
constexpr std::size_t most_programs = 3;

/// Counters can step back: iowait does, and a process may end between two readings.
double growth(std::uint64_t before, std::uint64_t after) {
    return after > before ? static_cast<double>(after - before) : 0;
}

} // namespace

OwnWork OwnWork::of_this_thread() {
    return {{static_cast<std::uint64_t>(getpid()), static_cast<std::uint64_t>(getppid())},
            static_cast<std::uint64_t>(gettid())};
}

HostSensor::HostSensor(const std::filesystem::path& root, OwnWork own, double now_s)
    : proc_(root / "proc"), own_(std::move(own)),
      allowed_cpus_(proc::value_of(proc::read_text(proc_ / "self/status"), "Cpus_allowed_list").value_or("")),
      last_(read_counters(now_s)) {}

HostSensor::Counters HostSensor::read_counters(double now_s) const {
    Counters counters{.time_s = now_s,
                      .cpu = proc::cpu_times(proc::read_text(proc_ / "stat"), allowed_cpus_)};
    for (const std::uint64_t process : own_.processes) {
        // Children count too: a driver may run a compiler for us.
        if (const auto times =
                proc::process_times(proc::read_text(proc_ / std::to_string(process) / "stat"))) {
            counters.own_ticks += times->own_ticks + times->children_ticks;
        }
    }
    const auto schedstat =
        split(proc::read_text(proc_ / "self/task" / std::to_string(own_.timing_thread) / "schedstat"), ' ');
    if (schedstat.size() == 3) {
        counters.waited_ns = proc::to_number(schedstat[1]);
    }
    return counters;
}

std::optional<HostSample> HostSensor::read(double now_s) {
    const Counters before = std::exchange(last_, read_counters(now_s));
    const Span span{before.time_s, now_s};
    if (!before.cpu || !last_.cpu || span.length_s() <= 0) {
        return std::nullopt;
    }
    const double busy = growth(before.cpu->busy_ticks, last_.cpu->busy_ticks);
    const double spare = growth(before.cpu->spare_ticks, last_.cpu->spare_ticks);
    if (busy + spare == 0) { // some sandboxes show a /proc/stat that never moves
        return std::nullopt;
    }
    // Busy time is sampled at the timer's tick and idle time is exact, but only on tickless kernels. Either
    // can overstate the load, so the lower is taken.
    const double ticks = span.length_s() * proc::ticks_per_second;
    const double surely_busy = std::min(busy, ticks * static_cast<double>(last_.cpu->cpus) - spare);
    HostSample sample{.span = span,
                      .cores = last_.cpu->cpus,
                      .other_cores =
                          std::max(0.0, surely_busy - growth(before.own_ticks, last_.own_ticks)) / ticks};
    if (before.waited_ns && last_.waited_ns) {
        sample.run_queue_share =
            std::min(1.0, growth(*before.waited_ns, *last_.waited_ns) / 1e9 / span.length_s());
    }
    if (sample.other_cores >= load_worth_naming_cores) {
        sample.programs = busiest_programs(now_s);
    } else {
        scanned_ticks_.clear();
    }
    return sample;
}

std::vector<ProgramLoad> HostSensor::busiest_programs(double now_s) {
    const auto before = std::exchange(scanned_ticks_, {});
    const double ticks = (now_s - std::exchange(scanned_s_, now_s)) * proc::ticks_per_second;
    std::map<std::string, double> cores_by_name;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(proc_, error), end; !error && entry != end;
         entry.increment(error)) {
        const auto process = proc::to_number(entry->path().filename().string());
        if (!process || std::ranges::count(own_.processes, *process) > 0) {
            continue;
        }
        if (const auto times = proc::process_times(proc::read_text(entry->path() / "stat"))) {
            scanned_ticks_[*process] = times->own_ticks;
            if (const auto earlier = before.find(*process); earlier != before.end()) {
                cores_by_name[times->name] += growth(earlier->second, times->own_ticks) / ticks;
            }
        }
    }
    std::vector<ProgramLoad> programs;
    for (const auto& [name, cores] : cores_by_name) {
        if (cores >= least_program_cores) {
            programs.push_back({name, cores});
        }
    }
    std::ranges::stable_sort(programs, std::greater{}, &ProgramLoad::cores);
    programs.resize(std::min(programs.size(), most_programs));
    return programs;
}

} // namespace gpuwb
