#include "core/diagnosis/clock_caps.hpp"
#include "core/diagnosis/rules.hpp"
#include "core/model/averages.hpp"
#include "core/model/card_facts.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

constexpr const char* id = "power-cap";
constexpr const char* usual_action =
    "Heavy loads do this to a sound card. Treat small gaps between such figures "
    "as noise, and compare only with runs at the same limit.";

// Sound cards under their cap draw 89% of the limit or more, and keep 31% of their highest clock or more.
constexpr double starved_power_share = 0.7;
constexpr double least_starved_loss = 0.25;
constexpr double least_starved_s = 1; // some drivers give a mean over this time
constexpr double most_sound_loss = 0.75;
/// People lower the limit by a fifth or so on purpose, which costs little.
constexpr double lowered_limit_share = 0.7;
/// No heavy work escapes a limit this low. A laptop's usual power modes go down to about here.
constexpr double crippling_limit_share = 0.5;

std::string remedy_for_low_limit(const Session& session, const std::string& card, double default_w) {
    return is_in_laptop(session, card)
               ? fmt::format(
                     "The laptop's firmware sets the limit, which is {:.0f} W by default. Plug in its own "
                     "charger and choose the performance power mode; NVIDIA's cards also need "
                     "nvidia-powerd to run.",
                     default_w)
               : fmt::format("The limit has been lowered from its default of {:.0f} W. The machine's "
                             "administrator can restore it.",
                             default_w);
}

/// For a card that was not seen to meet its limit. A laptop moves its limit with the load, so it is left out.
std::optional<Finding> find_low_limit(const Session& session, const CardStretches& card) {
    const GpuSample gpu =
        gpu_average(session.telemetry, card.card, {card.stretches.back().span}).value_or(GpuSample{});
    const double default_w = gpu.default_power_limit_w.value_or(0);
    const double limit_w = gpu.power_limit_w.value_or(default_w);
    if (limit_w >= lowered_limit_share * default_w || is_in_laptop(session, card.card)) {
        return std::nullopt;
    }
    const bool fault = limit_w < crippling_limit_share * default_w && !is_integrated(session, card.card);
    return Finding{.id = id,
                   .severity = fault ? Severity::warning : Severity::note,
                   .headline =
                       fmt::format("The power limit of {} is {:.0f} W, in place of the default {:.0f} W",
                                   card.name, limit_w, default_w),
                   .evidence = "Heavy work will meet it, and run at a lower clock.",
                   .action = remedy_for_low_limit(session, card.card, default_w),
                   .faulty_card = fault && !host_saves_power(session) ? card.card : ""};
}

/// Whether the cap held the clock far down for long, and the card never came near its limit.
bool is_starved(const Session& session, const CardStretches& card, const Cap& cap) {
    double capped_s = 0;
    double most_w = 0;
    for (const GpuSample* sample : card_samples(session, card.card, {0, session.duration_s})) {
        const bool held =
            sample->power_capped == true && sample->core_clock_mhz <= (1 - least_starved_loss) * cap.free_mhz;
        capped_s += held ? sample->span.length_s() : 0;
        most_w = std::max(most_w, held ? sample->power_w.value_or(0) : 0);
    }
    return capped_s >= least_starved_s && most_w > 0 &&
           most_w < starved_power_share * cap.peak.power_limit_w.value_or(0);
}

/// Rewrites the finding if this is not the cap that a sound card meets. Says whether it did.
bool explain_fault(const Session& session, const CardStretches& card, const Cap& cap, Finding& finding) {
    const double limit_w = cap.peak.power_limit_w.value_or(0);
    const double default_w = cap.peak.default_power_limit_w.value_or(0);
    const std::string clocks =
        fmt::format("{} at {:.0f} of {} MHz", card.name, cap.clock_mhz, cap.free_text());
    const bool in_laptop = is_in_laptop(session, card.card);
    if (limit_w > 0 && limit_w < (in_laptop ? crippling_limit_share : lowered_limit_share) * default_w &&
        finding.severity == Severity::warning) {
        finding.headline =
            fmt::format("A power limit of {:.0f} W, in place of the default {:.0f} W, holds {}", limit_w,
                        default_w, clocks);
        return true;
    }
    if (is_starved(session, card, cap)) {
        finding.headline = fmt::format("A power cap holds {}, though it draws only {:.0f} W of its {:.0f} W",
                                       clocks, cap.peak.power_w.value_or(0), limit_w);
    } else if (cap.loss() <= most_sound_loss) {
        return false;
    }
    finding.action =
        in_laptop ? "The laptop's firmware limits the card. Plug in its own charger, choose the "
                    "performance power mode, and restart. If it stays, update the firmware and the driver."
                  : "The power supply or the chassis limits the card. Check its power cables and the "
                    "supplies, and a server's power policy.";
    return true;
}

Finding explain(const Session& session, const CardStretches& card, const Cap& cap) {
    const GpuSample& peak = cap.peak;
    std::string cause = peak.caps_inferred ? "Power was at its limit." : "The driver reported its power cap.";
    if (peak.power_w && peak.power_limit_w) {
        cause += fmt::format(
            " Power peaked at {:.0f} W during that work; the limit of {:.0f} W applies to its average.",
            *peak.power_w, *peak.power_limit_w);
    }
    Finding finding =
        cap_finding(session, card, cap, peak.caps_inferred ? "The power cap likely" : "The power cap", cause);
    finding.id = id;
    finding.action = usual_action;
    if (peak.power_limit_w && peak.default_power_limit_w &&
        *peak.power_limit_w < 0.98 * *peak.default_power_limit_w) {
        finding.action = remedy_for_low_limit(session, card.card, *peak.default_power_limit_w);
    }
    const bool fault = explain_fault(session, card, cap, finding);
    finding.severity = fault ? Severity::warning : Severity::note;
    finding.faulty_card = fault && !host_saves_power(session) ? card.card : "";
    return finding;
}

/// With no driver to ask, the probe still sees the clock give way under a load.
std::optional<Finding> explain_from_probe(const Session& session, const CardStretches& card) {
    Cap cap;
    for (const Stretch& stretch : card.stretches) {
        // A clock that sinks while the card rests is no cap.
        if (clock_fell(stretch.conditions) && stretch.facts.draws_full_power) {
            cap.add(stretch, stretch.conditions.clock_last_mhz.value_or(0));
            cap.free_mhz = std::max(cap.free_mhz, stretch.conditions.clock_before_mhz.value_or(0));
        }
    }
    if (cap.affected.empty()) {
        return std::nullopt;
    }
    Finding finding =
        cap_finding(session, card, cap, "The power cap likely",
                    "That is by the card's own counters; with no driver to ask, heat cannot be ruled out.");
    finding.id = id;
    finding.severity = Severity::note;
    finding.action = usual_action;
    return finding;
}

} // namespace

void check_power_cap(const Session& session, Diagnosis& diagnosis) {
    for (const CardStretches& card : stretches_by_card(session)) {
        if (has_fault(diagnosis, card.card, power_brake_id)) {
            continue;
        }
        const Cap cap = find_cap(session, card, &GpuSample::power_capped);
        if (!cap.affected.empty()) {
            diagnosis.findings.push_back(explain(session, card, cap));
        } else if (auto low_limit = find_low_limit(session, card)) {
            diagnosis.findings.push_back(std::move(*low_limit));
        } else if (cap.coverage.any_read()) {
            diagnosis.passed.push_back({id, fmt::format("No power cap held {} back", card.name)});
        } else if (auto finding = explain_from_probe(session, card)) {
            diagnosis.findings.push_back(std::move(*finding));
            continue;
        }
        cap.coverage.report(session, id, &card, diagnosis);
    }
}

} // namespace gpuwb
