#include "core/diagnosis/rules.hpp"
#include "core/model/lists.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

constexpr const char* id = "power-cap";
// Drivers raise the cap's flag for a step or two of the clock, which no figure shows.
constexpr double least_clock_loss = 0.03;
constexpr double warning_clock_loss = 0.10;

bool is_readable(const GpuSample& sample, const std::string& card) {
    return sample.card == card && sample.power_capped && sample.core_clock_mhz;
}

/// The highest clock seen in this run. The rated maximum, which many cards never reach, is used only if the
/// card was never as fast free as it was capped, as when it went straight from idle into the cap.
double free_clock_mhz(const Session& session, const std::string& card) {
    double highest = 0;
    double highest_free = 0;
    double rated = 0;
    for (const GpuSample& sample : session.telemetry.gpu) {
        if (is_readable(sample, card)) {
            highest = std::max(highest, sample.core_clock_mhz.value_or(0));
            highest_free =
                std::max(highest_free, sample.power_capped == false ? sample.core_clock_mhz.value_or(0) : 0);
            rated = std::max(rated, sample.max_core_clock_mhz.value_or(0));
        }
    }
    return highest_free >= (1 - least_clock_loss) * highest ? highest : std::max(highest, rated);
}

/// The readings that a card's finding rests on.
struct Evidence {
    std::vector<std::size_t> results;
    std::vector<const GpuSample*> capped;
    std::size_t points_read = 0;
    std::size_t points_unread = 0;
};

Evidence gather(const Session& session, const std::vector<MeasuredPoint>& points, const std::string& card,
                double free_mhz) {
    Evidence evidence;
    for (const MeasuredPoint& point : points) {
        if (point.device->card != card) {
            continue;
        }
        std::vector<const GpuSample*> capped;
        double capped_s = 0;
        bool read = false;
        for (const GpuSample& sample : overlapping(session.telemetry.gpu, point.span)) {
            if (!is_readable(sample, card)) {
                continue;
            }
            read = true;
            if (sample.power_capped == true && sample.core_clock_mhz <= (1 - least_clock_loss) * free_mhz) {
                capped.push_back(&sample);
                capped_s += sample.span.overlap_s(point.span);
            }
        }
        evidence.points_read += read ? 1 : 0;
        evidence.points_unread += !read && !awaits_readings(session, point) ? 1 : 0;
        // The figure is a median, which a cap over a small part of the samples does not move.
        if (!capped.empty() && capped_s >= point.span.length_s() / 2) {
            evidence.results.push_back(point.index);
            evidence.capped.insert(evidence.capped.end(), capped.begin(), capped.end());
        }
    }
    return evidence;
}

Finding explain(const Session& session, const std::string& name, const Evidence& evidence, double free_mhz) {
    std::vector<Span> spans;
    double clock_mhz = 0;
    double peak_w = 0;
    for (const GpuSample* sample : evidence.capped) {
        spans.push_back(sample->span);
        clock_mhz += sample->core_clock_mhz.value_or(0) / static_cast<double>(evidence.capped.size());
        peak_w = std::max(peak_w, sample->power_w.value_or(0));
    }
    const double loss = 1 - clock_mhz / free_mhz;
    std::string text = fmt::format(
        "The driver reported its power cap, and the core clock averaged {:.0f} MHz, down from {:.0f}.",
        clock_mhz, free_mhz);
    if (const auto limit_w = evidence.capped.back()->power_limit_w; limit_w && peak_w > 0) {
        text += fmt::format(" Power peaked at {:.0f} W; the limit of {:.0f} W applies to its average.",
                            peak_w, *limit_w);
    }
    text += fmt::format(" Arithmetic is likely up to {:.0f}% slower than at the full clock.", 100 * loss);
    return {.id = id,
            .severity = loss >= warning_clock_loss ? Severity::warning : Severity::note,
            .headline = fmt::format("The power cap lowered the clock of {} by {:.0f}% during {}", name,
                                    100 * loss, describe_points(session, evidence.results)),
            .evidence = text,
            .action = "Heavy loads do this to a healthy card. Treat small gaps between these points as "
                      "noise, and compare only with runs at the same limit. nvidia-smi -q -d POWER shows "
                      "whether it has been lowered.",
            .results = evidence.results,
            .spans = merged(std::move(spans))};
}

} // namespace

void check_power_cap(const Session& session, Diagnosis& diagnosis) {
    const std::vector<MeasuredPoint> points = measured_points(session);
    std::vector<std::string> cards;
    for (const MeasuredPoint& point : points) {
        add_once(cards, point.device->card);
    }
    for (const std::string& card : cards) {
        const std::string name = card_label(card, session.devices);
        const double free_mhz = free_clock_mhz(session, card);
        const Evidence evidence = gather(session, points, card, free_mhz);
        if (!evidence.results.empty()) {
            diagnosis.findings.push_back(explain(session, name, evidence, free_mhz));
        } else if (evidence.points_read > 0) {
            diagnosis.passed.push_back({id, fmt::format("No power cap held {} back during a point", name)});
        }
        if (evidence.points_unread > 0) {
            const std::string reason = gap_reason(session, card, evidence.points_unread,
                                                  evidence.points_unread + evidence.points_read);
            diagnosis.not_checked.push_back({id, fmt::format("on {}, {}", name, reason)});
        }
    }
}

} // namespace gpuwb
