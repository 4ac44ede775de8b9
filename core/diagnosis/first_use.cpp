#include "core/diagnosis/figures.hpp"
#include "core/diagnosis/rules.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

constexpr double least_factor = 3;
constexpr double least_delay_s = 100e-6;
constexpr double warning_delay_s = 1e-3;

double median_of(const SoundPoint& point, std::string_view metric) {
    const Metric* found = point.result->metric(metric);
    return found != nullptr ? found->summary.median : 0;
}

std::vector<SoundPoint> in_mode(std::vector<SoundPoint> points, std::string_view mode) {
    std::erase_if(points, [&](const SoundPoint& point) { return point.word("mode") != mode; });
    return points;
}

void check_fresh_buffers(const std::string& device, const std::vector<SoundPoint>& warm,
                         std::vector<SoundPoint> fresh, Diagnosis& diagnosis) {
    // The slowest warm launch is the yardstick, so that a host whose latency jumps raises nothing.
    const SoundPoint steady =
        std::ranges::max(warm, {}, [](const SoundPoint& point) { return point.figure.median; });
    const std::uint64_t largest = std::ranges::max(fresh, {}, [](const SoundPoint& point) {
                                      return point.number("size");
                                  }).number("size");
    const double slowest_s = std::ranges::max(fresh, {}, [](const SoundPoint& point) {
                                 return point.figure.median;
                             }).figure.median;
    std::erase_if(fresh, [&](const SoundPoint& point) {
        return point.figure.low < least_factor * steady.figure.high ||
               point.figure.low - steady.figure.high < least_delay_s;
    });
    if (fresh.empty()) {
        diagnosis.passed.push_back(
            {"first-use",
             fmt::format("On {}, the first launch with a new buffer of up to {} typically takes {} or less",
                         device, size_text(largest), time_text(slowest_s))});
        return;
    }
    const SoundPoint worst =
        std::ranges::max(fresh, {}, [](const SoundPoint& point) { return point.figure.median; });
    const double delay_s = worst.figure.median - steady.figure.median;
    diagnosis.findings.push_back(
        {.id = "first-use",
         .severity = delay_s >= warning_delay_s ? Severity::warning : Severity::note,
         .headline = fmt::format("On {}, the first launch with a new {} buffer takes {}", device,
                                 size_text(worst.number("size")), time_text(worst.figure.median)),
         .evidence = fmt::format(
             "{} of that is inside the enqueue call. With a buffer that has been used, the whole "
             "round trip is {}. {}",
             time_text(median_of(worst, "enqueue")), time_text(steady.figure.median),
             median_of(worst, "enqueue") >= delay_s / 2
                 ? "So the driver allocates a buffer at its first use, and not when it is created."
                 : "Most of the delay comes after the call, so the driver or the system likely maps and "
                   "clears a buffer's pages when they are first touched."),
         .action = fmt::format(
             "Create buffers once and reuse them, or fill each before timing starts. That saves {} a buffer.",
             time_text(delay_s)),
         .results = indices_of(fresh)});
}

void check_enqueue(const std::string& device, std::vector<SoundPoint> warm, Diagnosis& diagnosis) {
    const auto enqueue_s = [](const SoundPoint& point) { return median_of(point, "enqueue"); };
    const SoundPoint worst = std::ranges::max(warm, {}, enqueue_s);
    std::erase_if(warm, [&](const SoundPoint& point) { return enqueue_s(point) < least_delay_s; });
    if (warm.empty()) {
        if (enqueue_s(worst) > 0) {
            diagnosis.passed.push_back(
                {"slow-enqueue",
                 fmt::format("On {}, an enqueue call on a buffer in use typically takes {} or less", device,
                             time_text(enqueue_s(worst)))});
        }
        return;
    }
    diagnosis.findings.push_back(
        {.id = "slow-enqueue",
         .severity = Severity::warning,
         .headline =
             fmt::format("On {}, the enqueue call alone takes {}", device, time_text(enqueue_s(worst))),
         .evidence = fmt::format("The buffer was in use already, and the kernel itself took {}; a few "
                                 "microseconds are usual. The driver "
                                 "likely waits, copies or is being traced inside the call.",
                                 time_text(median_of(worst, "device_time"))),
         .action = "Unset CUDA_LAUNCH_BLOCKING, and leave out any profiler, debugger or tracing layer. If it "
                   "stays, give each launch more work.",
         .results = indices_of(warm)});
}

} // namespace

// Raises `first-use` and `slow-enqueue`: the two ways in which an enqueue call outlasts its kernel.
void check_first_use(const Session& session, Diagnosis& diagnosis) {
    for (const DevicePoints& each : sound_points(session, diagnosis, "latency", "round_trip")) {
        const std::vector<SoundPoint> warm = in_mode(each.points, "warm");
        const std::vector<SoundPoint> fresh = in_mode(each.points, "first-use");
        if (!warm.empty()) {
            check_enqueue(each.name, warm, diagnosis);
        }
        if (!warm.empty() && !fresh.empty()) {
            check_fresh_buffers(each.name, warm, fresh, diagnosis);
        } else if (!fresh.empty()) {
            diagnosis.not_checked.push_back(
                {"first-use",
                 fmt::format("on {}, there is no undisturbed warm launch to compare with", each.name)});
        }
    }
}

} // namespace gpuwb
