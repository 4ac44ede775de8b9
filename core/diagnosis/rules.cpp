#include "core/diagnosis/rules.hpp"

#include "core/model/lists.hpp"
#include "core/model/text.hpp"

#include <fmt/core.h>

namespace gpuwb {

std::vector<MeasuredPoint> measured_points(const Session& session) {
    std::vector<MeasuredPoint> points;
    for (std::size_t i = 0; i < session.results.size(); ++i) {
        const Result& result = session.results[i];
        if (const DeviceInfo* device = find_device(session.devices, result.point.device);
            device != nullptr && result.measurement) {
            points.push_back({i, device, result.measurement->span});
        }
    }
    return points;
}

bool awaits_readings(const Session& session, const MeasuredPoint& point) {
    return !session.pending.empty() && point.span.end_s > session.duration_s - 1;
}

std::string gap_reason(const Session& session, const std::string& source, std::size_t unread,
                       std::size_t all) {
    const auto gap = std::ranges::find(session.telemetry.gaps, source, &SensorGap::source);
    const std::string reason =
        gap != session.telemetry.gaps.end() ? gap->reason : "the sensor gave no usable reading";
    return unread == all ? reason : fmt::format("for {} of {} points {}", unread, all, reason);
}

std::vector<Span> merged(std::vector<Span> spans) {
    std::ranges::sort(spans, {}, &Span::begin_s);
    std::vector<Span> joined;
    for (const Span& span : spans) {
        if (!joined.empty() && span.begin_s <= joined.back().end_s) {
            joined.back().end_s = std::max(joined.back().end_s, span.end_s);
        } else {
            joined.push_back(span);
        }
    }
    return joined;
}

std::string describe_points(const Session& session, const std::vector<std::size_t>& results) {
    std::vector<std::string> tests;
    for (const std::size_t index : results) {
        add_once(tests, session.results[index].point.test);
    }
    return fmt::format("{} ({})", counted(results.size(), "point"), join(tests));
}

} // namespace gpuwb
