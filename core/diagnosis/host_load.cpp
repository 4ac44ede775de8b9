#include "core/diagnosis/rules.hpp"
#include "core/model/text.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

constexpr const char* id = "host-load";
constexpr double least_cores = 0.5;
constexpr double least_share_of_a_cpu_device = 0.1;
constexpr double least_share_beside_a_gpu = 0.75;
constexpr double least_run_queue_share = 0.05;
// Longer than one sample, which rounding or a moment's housekeeping can fill.
constexpr double shortest_episode_s = 0.3;

/// A CPU device competes for every core. A GPU needs one free core, so a busy neighbour is no disturbance
/// until few are left or the timing thread has to wait.
bool disturbs(const HostSample& sample, bool cpu_device) {
    const double share = sample.other_cores / static_cast<double>(std::max<std::uint64_t>(sample.cores, 1));
    return sample.other_cores >= least_cores &&
           (share >= (cpu_device ? least_share_of_a_cpu_device : least_share_beside_a_gpu) ||
            sample.run_queue_share.value_or(0) >= least_run_queue_share);
}

std::vector<Span> episodes(const std::vector<HostSample>& samples, bool cpu_device) {
    std::vector<Span> spans;
    for (const HostSample& sample : samples) {
        if (disturbs(sample, cpu_device)) {
            spans.push_back(sample.span);
        }
    }
    spans = merged(std::move(spans));
    std::erase_if(spans, [](const Span& span) { return span.length_s() < shortest_episode_s; });
    return spans;
}

/// The host's averages over some spans.
struct Load {
    double seconds = 0;
    double other_cores = 0;
    double run_queue_share = 0;
    std::uint64_t cores = 0;
    std::vector<std::string> programs; ///< The busiest first.
};

Load load_during(const std::vector<HostSample>& samples, const std::vector<Span>& spans) {
    Load load;
    std::map<std::string, double> core_seconds;
    for (const Span& span : spans) {
        for (const HostSample& sample : overlapping(samples, span)) {
            const double seconds = sample.span.overlap_s(span);
            load.seconds += seconds;
            load.other_cores += seconds * sample.other_cores;
            load.run_queue_share += seconds * sample.run_queue_share.value_or(0);
            load.cores = sample.cores;
            for (const ProgramLoad& program : sample.programs) {
                core_seconds[program.name] += seconds * program.cores;
            }
        }
    }
    // A program is named only if it made a real part of the load.
    for (const auto& [name, used] : core_seconds) {
        if (used >= 0.15 * load.other_cores) {
            load.programs.push_back(name);
        }
    }
    std::ranges::stable_sort(load.programs, std::greater{},
                             [&](const std::string& name) { return core_seconds[name]; });
    if (load.seconds > 0) {
        load.other_cores /= load.seconds;
        load.run_queue_share /= load.seconds;
    }
    return load;
}

void explain(const Session& session, Finding& finding) {
    const Load load = load_during(session.telemetry.host, finding.spans);
    const std::string programs = join(load.programs);
    finding.headline =
        fmt::format("Other programs were using the CPU during {}", describe_points(session, finding.results));
    finding.evidence =
        fmt::format("For {:.1f} s they kept {:.1f} of {} busy{}", load.seconds, load.other_cores,
                    counted(load.cores, "core"), programs.empty() ? "" : ", chiefly " + programs);
    if (load.run_queue_share >= least_run_queue_share) {
        finding.evidence += fmt::format(", and the timing thread waited for a core {:.0f}% of the time",
                                        100 * load.run_queue_share);
    }
    finding.evidence +=
        ". Latencies, transfers and a CPU device's results from that time are likely too slow.";
    finding.action =
        programs.empty()
            ? "Find the load with top, which inside a container may not show it; pause it and run again."
            : fmt::format("Run again once the load has ended, or pause it first: {}.", programs);
}

/// With no finding, says whether the points that had readings can be called undisturbed.
void clear_or_doubt(const std::vector<HostSample>& samples, const std::vector<Span>& all,
                    const std::vector<Span>& beside_gpu, Diagnosis& diagnosis) {
    const Load load = load_during(samples, all);
    if (load.seconds == 0) {
        return;
    }
    // A CPU device's own threads make the timing thread wait, so that counts only beside a GPU.
    const Load gpu_load = load_during(samples, beside_gpu);
    if (samples.back().span.end_s - samples.front().span.begin_s < shortest_episode_s &&
        load.other_cores >= least_cores) {
        diagnosis.not_checked.push_back({id, "the run was too short to tell a load from a passing burst"});
    } else if (gpu_load.run_queue_share >= least_run_queue_share && gpu_load.seconds >= shortest_episode_s) {
        diagnosis.not_checked.push_back(
            {id, fmt::format("the timing thread waited for a core {:.0f}% of the time, and no other program "
                             "accounts for that; a CPU quota may",
                             100 * gpu_load.run_queue_share)});
    } else {
        diagnosis.passed.push_back(
            {id, fmt::format("No lasting CPU load in the way: other programs used {:.1f} of {} on average",
                             load.other_cores, counted(load.cores, "core"))});
    }
}

} // namespace

void check_host_load(const Session& session, Diagnosis& diagnosis) {
    const std::vector<HostSample>& samples = session.telemetry.host;
    const std::vector<Span> cpu_episodes = episodes(samples, true);
    const std::vector<Span> gpu_episodes = episodes(samples, false);
    Finding finding{.id = id, .severity = Severity::warning};
    std::vector<Span> all;
    std::vector<Span> beside_gpu;
    std::size_t unread = 0;
    for (const MeasuredPoint& point : measured_points(session)) {
        const bool on_cpu = point.device->kind == DeviceKind::cpu;
        all.push_back(point.span);
        if (!on_cpu) {
            beside_gpu.push_back(point.span);
        }
        unread += overlapping(samples, point.span).empty() && !awaits_readings(session, point) ? 1 : 0;
        for (const Span& episode : on_cpu ? cpu_episodes : gpu_episodes) {
            if (episode.overlap_s(point.span) > 0) {
                finding.spans.push_back(episode);
                finding.results.push_back(point.index);
                break;
            }
        }
    }
    if (unread > 0) {
        diagnosis.not_checked.push_back({id, gap_reason(session, host_source, unread, all.size())});
    }
    if (finding.results.empty()) {
        clear_or_doubt(samples, all, beside_gpu, diagnosis);
        return;
    }
    finding.spans = merged(std::move(finding.spans));
    explain(session, finding);
    diagnosis.findings.push_back(std::move(finding));
}

} // namespace gpuwb
