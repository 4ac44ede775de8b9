#include "core/views/comparison_text.hpp"

#include "core/model/text.hpp"
#include "core/views/gate.hpp"
#include "core/views/product_list.hpp"

#include <fmt/core.h>

#include <cmath>

namespace gpuwb {
namespace {

/// 1 or more, whichever side is ahead.
double gap_of(double ratio) {
    return std::max(ratio, 1 / ratio);
}

/// "16300" as "16,300".
std::string grouped(std::string digits) {
    for (std::size_t end = digits.size(); digits.size() > 4 && end > 3; end -= 3) {
        digits.insert(end - 3, ",");
    }
    return digits;
}

std::string factor(double ratio) {
    const double gap = gap_of(ratio);
    if (gap < 10) {
        return format_quantity(ratio, Unit::ratio);
    }
    const double step = std::pow(10, std::floor(std::log10(gap)) - 2);
    const double rounded = std::round(gap / step) * step;
    const std::string digits =
        gap < 99.95 ? fmt::format("{:.1f}", rounded) : grouped(fmt::format("{:.0f}", rounded));
    return ratio > 1 ? digits + "×" : "1/" + digits;
}

bool hosts_differ(const Side& a, const Side& b) {
    return a.session->host.name != b.session->host.name || a.session->host.cpu != b.session->host.cpu;
}

std::string by_limits(const Contrast& headline, const Limit& before, const Limit& after) {
    const double limits = after.value / before.value;
    const auto text = [&](const Limit& limit) { return format_quantity(limit.value, headline.unit); };
    if (gap_of(limits) < least_effect) {
        return fmt::format(" The hardware's limit does not explain it: {} allows both about {}.", after.name,
                           text(after));
    }
    const std::string names = before.name == after.name ? after.name : after.name + " against " + before.name;
    const bool follows =
        gap_of(ratio_of(headline) / limits) <= 1.15 && (limits > 1) == (ratio_of(headline) > 1);
    const std::string figures = fmt::format("{}{} ({}: {} against {})", factor(gap_of(limits)),
                                            follows      ? ""
                                            : limits > 1 ? " faster"
                                                         : " slower",
                                            names, text(after), text(before));
    return follows ? fmt::format(" That follows the ratio of their limits, {}.", figures)
                   : fmt::format(" Their limits alone would give {}.", figures);
}

std::string figures_of(const Contrast& contrast) {
    const auto text = [&](const std::optional<Entry>& entry) {
        return format_quantity(entry.value_or(Entry{}).value.value_or(0), contrast.unit);
    };
    return fmt::format("{} against {}{}", text(contrast.other), text(contrast.baseline),
                       contrast.other_points ? ", at " + contrast.conditions : "");
}

/// Work per joule and a slowdown are better or worse, not faster or slower.
const char* comparative(const Contrast& contrast) {
    if (contrast.unit == Unit::flop_per_joule || contrast.unit == Unit::ratio) {
        return ratio_of(contrast) > 1 ? "better" : "worse";
    }
    return ratio_of(contrast) > 1 ? "faster" : "slower";
}

template <class Counted>
std::string counts_of(const Counted& counted_in) {
    std::vector<std::string> parts;
    for (const Change change : {Change::faster, Change::slower, Change::same, Change::inconclusive}) {
        if (const std::size_t count = counted_in.count(change); count > 0) {
            parts.push_back(
                fmt::format("{} {}{}", count, change == Change::same ? "the " : "", name_of(change)));
        }
    }
    return listed(parts);
}

std::size_t count_points(const Pairing& pairing, bool (*holds)(const Judgement&)) {
    return std::ranges::count_if(pairing.points, holds, &Contrast::judgement);
}

bool has_failed(const Judgement& judgement) {
    return judgement.regression && !judgement.speed;
}

bool is_disturbed(const Judgement& judgement) {
    return judgement.disturbed;
}

bool has_other_method(const Judgement& judgement) {
    return judgement.other_method;
}

std::string caveats(const Comparison& comparison, const Pairing& pairing) {
    std::string text;
    for (const std::size_t index : {pairing.other, pairing.baseline}) {
        const Side& side = comparison.sides[index];
        if (const Health* health = side.health(); health != nullptr && health->state == HealthState::faulty) {
            text += fmt::format(" {} is faulty. {}", side.label, health->reason);
        }
    }
    if (const std::size_t failed = count_points(pairing, has_failed); failed > 0) {
        text += fmt::format(" {} that the baseline ran gave no figure.", counted(failed, "point"));
    }
    if (const std::size_t disturbed = count_points(pairing, is_disturbed); disturbed > 0) {
        text += fmt::format(" {} {} disturbed on one side or both, so quiet runs may give other ratios.",
                            counted(disturbed, "point"), disturbed == 1 ? "was" : "were");
    }
    if (const std::size_t count = count_points(pairing, has_other_method); count > 0) {
        const bool like = same_model(comparison.sides[pairing.baseline], comparison.sides[pairing.other]);
        text += fmt::format(" {} {} measured by different methods on the two sides, so {}.",
                            counted(count, "point"), count == 1 ? "was" : "were",
                            like ? "there is no ratio" : "those ratios are not the hardware's alone");
    }
    if (comparison.sides[pairing.baseline].session->request.sensors_off ||
        comparison.sides[pairing.other].session->request.sensors_off) {
        text += " The sensors were off, so a disturbance would have gone unseen.";
    }
    return text;
}

std::string paragraph(const Comparison& comparison, const Pairing& pairing) {
    const std::size_t compared = pairing.points.size() - pairing.count(Change::not_comparable);
    std::string text =
        pairing_text(comparison, pairing) + ": " +
        (compared == 0 ? "no point was measured on both."
                       : fmt::format("of {} in common, {}.", counted(compared, "point"), counts_of(pairing)));
    if (comparison.options.covers(gemm::test_id)) {
        text += list_totals(comparison.sides[pairing.baseline], comparison.sides[pairing.other]);
    }
    std::vector<const Contrast*> largest = differences_in(pairing);
    largest.resize(std::min<std::size_t>(largest.size(), comparison.pairings.size() == 1 ? 3 : 2));
    std::string last_reason;
    for (const Contrast* headline : largest) {
        const std::string reason =
            explanation(comparison.sides[pairing.baseline], comparison.sides[pairing.other], *headline);
        text += fmt::format(" {} is {} ({}).{}", headline->title, gap_text(*headline), figures_of(*headline),
                            reason == last_reason && !reason.empty() ? " The same goes for this." : reason);
        last_reason = reason;
    }
    std::vector<std::string> alike;
    for (const Contrast& headline : pairing.headlines) {
        if (headline.judgement.change == Change::same) {
            alike.push_back(headline.title);
        }
    }
    if (!alike.empty()) {
        text += fmt::format(" {} {} the same.", listed(alike), alike.size() == 1 ? "is" : "are");
    }
    return text + caveats(comparison, pairing);
}

/// So that "no regression" is not read as covering what was never measured again.
std::string what_was_left_out(const Comparison& comparison) {
    std::size_t points = 0;
    std::set<std::size_t> baselines;
    for (const Pairing& pairing : comparison.pairings) {
        baselines.insert(pairing.baseline);
        points += std::ranges::count_if(pairing.points, [](const Contrast& point) {
            return point.baseline && point.baseline->value && !point.judgement.speed &&
                   !point.judgement.regression;
        });
    }
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < comparison.sides.size(); ++i) {
        if (comparison.sides[i].source == comparison.sides.front().source && !baselines.contains(i)) {
            parts.push_back(comparison.sides[i].label);
        }
    }
    if (points > 0) {
        parts.push_back(counted(points, "point") + " of the baseline");
    }
    return parts.empty() ? "" : fmt::format(" That leaves out {}.", listed(parts));
}

/// For hardware that differs, where nobody expects the same figures.
std::string largest_difference(const Comparison& comparison) {
    for (const Pairing& pairing : comparison.pairings) {
        if (const auto found = differences_in(pairing); !found.empty()) {
            return fmt::format("{} differs most from {} in {}: {}. ", comparison.sides[pairing.other].label,
                               comparison.sides[pairing.baseline].label, found.front()->title,
                               gap_text(*found.front()));
        }
    }
    return {};
}

std::string outcome_of_repeat(const Comparison& comparison, bool lost_a_device, std::size_t regressions) {
    const Gate gate = regression_gate(comparison);
    if (lost_a_device) {
        return gate.reasons.front();
    }
    if (regressions > 0) {
        return counted(regressions, "point") + " regressed.";
    }
    if (gate.state == GateState::not_judged) {
        return "A regression cannot be ruled out. " + gate.reasons.front();
    }
    return 2 * comparison.count(Change::inconclusive) > comparison.compared()
               ? "No regression is shown, but most points are inconclusive."
               : "No regression.";
}

} // namespace

double ratio_of(const Contrast& contrast) {
    return contrast.judgement.speed.value_or(Speed{}).ratio;
}

bool differs(const Contrast& contrast) {
    return contrast.judgement.change == Change::faster || contrast.judgement.change == Change::slower;
}

std::vector<const Contrast*> differences_in(const Pairing& pairing) {
    std::vector<const Contrast*> found;
    for (const Contrast& headline : pairing.headlines) {
        if (differs(headline)) {
            found.push_back(&headline);
        }
    }
    std::ranges::stable_sort(found, std::greater{},
                             [](const Contrast* headline) { return gap_of(ratio_of(*headline)); });
    return found;
}

std::string explanation(const Side& baseline, const Side& other, const Contrast& headline) {
    if (headline.other_code) {
        return " Different code ran on the two, so the gap is not the hardware's alone.";
    }
    if (headline.judgement.other_method) {
        return " The two were measured by different methods, so the gap is not the hardware's alone.";
    }
    const auto before = headline.baseline.value_or(Entry{}).limit;
    const auto after = headline.other.value_or(Entry{}).limit;
    std::string text = before && after ? by_limits(headline, *before, *after) : "";
    const bool involves_host =
        facts_of(other.session->results[headline.other.value_or(Entry{}).result]).timer == Timer::host;
    const bool limits_differ = before && after && gap_of(after->value / before->value) >= least_effect;
    if (involves_host && !limits_differ) {
        text += hosts_differ(baseline, other) ? " It also depends on the host, and the hosts differ."
                                              : " It also depends on the host and the driver.";
    }
    return text;
}

std::string gap_text(const Contrast& contrast) {
    return factor(gap_of(ratio_of(contrast))) + " " + comparative(contrast);
}

std::string change_text(const Judgement& judgement) {
    if (!judgement.speed) {
        return judgement.regression ? "failed" : "not comparable";
    }
    const double ratio = judgement.speed->ratio;
    return judgement.change == Change::faster || judgement.change == Change::slower
               ? fmt::format("{} {}", factor(gap_of(ratio)), name_of(judgement.change))
               : fmt::format("{} ({})", name_of(judgement.change), factor(ratio));
}

std::string pairing_text(const Comparison& comparison, const Pairing& pairing) {
    return comparison.sides[pairing.other].label + " against " + comparison.sides[pairing.baseline].label;
}

std::string sentence(const Comparison& comparison, const Pairing& pairing, const Contrast& headline) {
    const Side& baseline = comparison.sides[pairing.baseline];
    const Side& other = comparison.sides[pairing.other];
    if (differs(headline)) {
        return fmt::format("{} is {} on {} than on {} ({}).{}", headline.title, gap_text(headline),
                           other.label, baseline.label, figures_of(headline),
                           explanation(baseline, other, headline));
    }
    const Change change = headline.judgement.change;
    if (const auto& speed = headline.judgement.speed;
        speed && change == Change::inconclusive && (speed->low > 1 || speed->high < 1)) {
        return fmt::format("{} came out {} {} on {} than on {} ({}), but that is inconclusive: {}.",
                           headline.title, factor(gap_of(speed->ratio)), comparative(headline), other.label,
                           baseline.label, figures_of(headline), headline.judgement.reason);
    }
    return fmt::format("{} {} on {} and {} ({}){}.", headline.title,
                       change == Change::same           ? "is the same"
                       : change == Change::inconclusive ? "cannot be told apart"
                                                        : "cannot be compared",
                       other.label, baseline.label, figures_of(headline),
                       headline.judgement.reason.empty() ? "" : ": " + headline.judgement.reason);
}

std::vector<std::string> sentences(const Comparison& comparison) {
    std::vector<std::string> paragraphs;
    std::set<std::size_t> paired;
    for (const Pairing& pairing : comparison.pairings) {
        paragraphs.push_back(paragraph(comparison, pairing));
        paired.insert({pairing.baseline, pairing.other});
    }
    std::vector<std::string> alone;
    for (std::size_t i = 0; i < comparison.sides.size(); ++i) {
        if (!paired.contains(i)) {
            alone.push_back(comparison.sides[i].label);
        }
    }
    if (!alone.empty() && !paired.empty()) {
        paragraphs.push_back(fmt::format("{} {} no counterpart, and no ratios.", listed(alone),
                                         alone.size() == 1 ? "has" : "have"));
    }
    return paragraphs;
}

std::string verdict(const Comparison& comparison) {
    if (comparison.pairings.empty()) {
        return "There is nothing to compare: it takes two measured devices.";
    }
    std::string counts = comparison.compared() == 0
                             ? "No point was measured on both sides."
                             : fmt::format("Of {} compared, {}.", counted(comparison.compared(), "point"),
                                           counts_of(comparison));
    std::size_t repeats = 0; // pairings of one model, measured twice
    std::size_t regressions = 0;
    std::size_t disturbed = 0;
    for (const Pairing& pairing : comparison.pairings) {
        const Side& baseline = comparison.sides[pairing.baseline];
        const Side& other = comparison.sides[pairing.other];
        if (same_model(baseline, other) && baseline.source != other.source) {
            ++repeats;
            regressions += pairing.regressions();
        }
        disturbed += count_points(pairing, is_disturbed);
    }
    // Between other machines, a device that only the baseline has is no loss.
    const bool lost = std::ranges::any_of(comparison.lost, [&](const LostDevice& device) {
        const auto later = std::ranges::find(comparison.sides, device.source, &Side::source);
        return repeats > 0 || !hosts_differ(comparison.sides[device.side], *later);
    });
    if (regressions == 0 && !lost && repeats < comparison.pairings.size()) {
        return largest_difference(comparison) + counts +
               (disturbed == 0
                    ? ""
                    : fmt::format(" {} {} disturbed.", disturbed, disturbed == 1 ? "was" : "were")) +
               (repeats == 0 ? "" : what_was_left_out(comparison));
    }
    return outcome_of_repeat(comparison, lost, regressions) + " " + counts + what_was_left_out(comparison);
}

} // namespace gpuwb
