#include "core/diagnosis/figures.hpp"
#include "core/diagnosis/rules.hpp"

#include <fmt/core.h>

namespace gpuwb {

// Nothing is wrong either way, so the answer is listed among the checks that passed.
void check_crossover(const Session& session, Diagnosis& diagnosis) {
    for (DevicePoints& each : sound_points(session, diagnosis, "latency", "host_loop")) {
        std::vector<SoundPoint>& points = each.points;
        std::ranges::stable_sort(points, {}, [](const SoundPoint& point) { return point.number("size"); });
        const auto last_loss = std::find_if(points.rbegin(), points.rend(), [](const SoundPoint& point) {
            const Metric* device = point.result->metric("round_trip");
            return device == nullptr || device->summary.median >= point.figure.median;
        });
        const std::string where =
            last_loss == points.rbegin() ? "at no size up to " + size_text(points.back().number("size"))
            : last_loss == points.rend()
                ? "at every size from " + size_text(points.front().number("size"))
                : fmt::format("somewhere between {} and {}", size_text(last_loss->number("size")),
                              size_text(std::prev(last_loss)->number("size")));
        diagnosis.passed.push_back(
            {"crossover",
             fmt::format("With its transfers, {} overtakes a plain loop on the host {}", each.name, where)});
    }
}

} // namespace gpuwb
