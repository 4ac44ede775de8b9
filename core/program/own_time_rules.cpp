#include "core/model/text.hpp"
#include "core/model/units.hpp"
#include "core/program/host_limit.hpp"
#include "core/program/remedies.hpp"
#include "core/program/rules.hpp"
#include "core/program/trace_rules.hpp"

#include <fmt/core.h>

// The time that a program takes to start, and the time that it spends in its own code.
namespace gpuwb {
namespace {

/// Every program opens a device, which can take this long.
constexpr double usual_context_s = 1;
constexpr double least_slow_start_s = 1;
constexpr std::uint64_t least_pauses = 5;

/// The work that a program does once, before its kernels or after them, is its purpose unless it dwarfs them.
/// Importing a Python framework and shutting it down take some seconds by themselves: 5 s for PyTorch.
bool dwarfs_the_rest(double once_s, const TraceCase& traced) {
    const bool is_native = traced.trace.framework == "cuda" || traced.trace.framework == "opencl";
    return (once_s >= 15 && once_s >= 0.5 * traced.life_s()) ||
           (is_native && once_s >= 2 && once_s >= 0.9 * traced.life_s());
}

void raise_starvation(const TraceCase& traced, Severity severity, const std::string& evidence,
                      const std::function<double(const TraceSlice&)>& idle_s) {
    const std::vector<Span> spans = traced.spans_of(idle_s);
    const bool on_cpu = std::ranges::any_of(traced.trace.devices, &TracedDevice::is_cpu);
    const double cores = traced.session.telemetry.host.empty()
                             ? 1
                             : static_cast<double>(traced.session.telemetry.host.front().cores);
    IdleTimes idle;
    double length_s = 0;
    for (const Span& span : spans) {
        for (const TraceSlice& slice : overlapping(traced.breakdown.slices, span)) {
            idle.threads += slice.threads;
            idle.cores_for_the_gpu += (slice.span.length_s() - idle_s(slice)) * (on_cpu ? cores : 1);
            length_s += slice.span.length_s();
        }
    }
    idle.cores_for_the_gpu /= length_s > 0 ? length_s : 1;
    const HostLimit limit = host_limit(traced.session, spans, idle);
    traced.raise({.id = gpu_starved_id,
                  .severity = severity,
                  .headline = "The GPU stood idle while the program " + limit.doing,
                  .evidence = evidence + " " + limit.evidence,
                  .action = limit.remedy,
                  .spans = spans},
                 idle_s(traced.breakdown.total));
}

} // namespace

void check_starvation(const TraceCase& traced) {
    const TraceSlice& total = traced.breakdown.total;
    const double paused_s = total.split[TimeUse::host];
    std::optional<Severity> severity = traced.grade(paused_s, 0.25);
    if (severity && total.pauses < least_pauses && (paused_s < 2 || paused_s < 0.5 * traced.working_s())) {
        severity = Severity::note;
    }
    // A thread that does nothing but launch still loses its core now and then.
    if (severity == Severity::note && paused_s < total.split[TimeUse::launching]) {
        severity.reset();
    }
    const auto once_s = [](const TraceSlice& slice) {
        return slice.split[TimeUse::preparing] + slice.split[TimeUse::ending];
    };
    if (once_s(total) > paused_s && dwarfs_the_rest(once_s(total), traced)) {
        raise_starvation(
            traced, Severity::warning,
            fmt::format("It ran for {} before its kernels' first launches and for {} after the last, "
                        "against {} of work in kernels.",
                        duration_text(total.split[TimeUse::preparing]),
                        duration_text(total.split[TimeUse::ending]),
                        duration_text(total.split[TimeUse::kernels])),
            once_s);
    } else if (severity && total.pauses > 0) {
        raise_starvation(
            traced, *severity,
            fmt::format(
                "Between pieces of GPU work it made no GPU call for {} at a time, on {}. After its start-up "
                "the GPU was busy {} of the time.",
                duration_text(paused_s / static_cast<double>(total.pauses)),
                counted(total.pauses, "occasion"), format_percent(traced.breakdown.steady_busy_share())),
            [](const TraceSlice& slice) { return slice.split[TimeUse::host]; });
    } else if (const double after_s = total.split[TimeUse::ending];
               after_s >= std::max(1.0, 0.3 * traced.life_s())) {
        raise_starvation(
            traced, Severity::note,
            fmt::format("It ran on for {} after its last work on the GPU.", duration_text(after_s)),
            [](const TraceSlice& slice) { return slice.split[TimeUse::ending]; });
    } else {
        traced.diagnosis.passed.push_back(
            {gpu_starved_id, "The program's own code kept the GPU waiting for no time to speak of"});
    }
}

void check_start_up(const TraceCase& traced) {
    constexpr const char* id = "start-up";
    const Breakdown& breakdown = traced.breakdown;
    const TimeSplit& split = breakdown.total.split;
    const double start_up_s = breakdown.seconds_in(TimePart::start_up);
    const double avoidable_s =
        split[TimeUse::first_use] + std::max(0.0, split[TimeUse::context] - usual_context_s);
    const bool is_slow = avoidable_s >= least_slow_start_s &&
                         avoidable_s >= 0.5 * (traced.life_s() - split[TimeUse::preparing]) &&
                         avoidable_s >= split[TimeUse::preparing];
    if (!is_slow && start_up_s < 0.3 * traced.life_s()) {
        traced.diagnosis.passed.push_back(
            {id, fmt::format("The start-up took {}", duration_text(start_up_s))});
        return;
    }
    const double steady_s = breakdown.steady.span.length_s();
    Finding finding{
        .id = id,
        .evidence = fmt::format(
            "Opening the device took {}; compiling, loading, early allocations and first launches {}{}; and "
            "the program's own preparation {}. {}",
            duration_text(split[TimeUse::context]), duration_text(split[TimeUse::first_use]),
            breakdown.tuning_builds > 0 ? fmt::format(", with {} taken for tuning",
                                                      counted(breakdown.tuning_builds, "repeated build"))
                                        : "",
            duration_text(split[TimeUse::preparing]),
            breakdown.steady.launches > 1 && steady_s > 0
                ? fmt::format("Then it ran at a steady {} for each kernel, for {}.",
                              duration_text(steady_s / static_cast<double>(breakdown.steady.launches)),
                              duration_text(steady_s))
                : "It ended before it reached a steady rate."),
        .action = remedy_for(Fault::slow_start, traced.trace.framework),
        .spans = traced.spans_of([](const TraceSlice& slice) {
            return slice.split[TimeUse::preparing] + slice.split[TimeUse::context] +
                   slice.split[TimeUse::first_use];
        })};
    if (is_slow) {
        finding.severity = Severity::warning;
        finding.headline = "The program is slow to compile, load and warm up its kernels";
        traced.raise(std::move(finding), avoidable_s);
    } else {
        finding.headline =
            fmt::format("The start-up took {}, {} of the program's time", duration_text(start_up_s),
                        format_percent(start_up_s / traced.life_s()));
        finding.action = "It is paid once, so leave it out when you time the work. If the program runs "
                         "often, keep one process running for many inputs.";
        traced.diagnosis.findings.push_back(std::move(finding));
    }
}

} // namespace gpuwb
