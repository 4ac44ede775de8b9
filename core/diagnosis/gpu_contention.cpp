#include "core/diagnosis/desktop.hpp"
#include "core/diagnosis/rules.hpp"
#include "core/diagnosis/stretches.hpp"
#include "core/diagnosis/windows_advice.hpp"
#include "core/model/averages.hpp"
#include "core/model/text.hpp"

#include <fmt/core.h>

#include <functional>

namespace gpuwb {
namespace {

constexpr const char* id = gpu_contention_id;
/// More than one frame of a desktop. A probe that catches only the end of a burst loses this little.
constexpr double least_seen_share = 0.02;
constexpr double least_busy_share = 0.15;
constexpr double most_idle_share = 0.02;
/// A switch of context and back takes longer than this, so a shorter sample holds none.
constexpr double shortest_slice_s = 100e-6;
/// A context runs for about 2 ms before another has its turn, so a shorter sample mostly runs whole.
constexpr double longest_whole_sample_s = 1.5e-3;
// The median over the fastest samples, which a rival did not meet. Quiet points stay below these.
constexpr double least_device_gap = 1.08;
constexpr double least_host_gap = 1.25;
// The driver's account lags by up to this, so for a shorter point the probe alone is believed. Of a longer
// one the probe, which runs before and after it, sees too little to clear it.
constexpr double driver_lag_s = 1;

bool is_busy(const GpuClient& client) {
    return client.busy_share >= least_busy_share;
}

bool is_working(const GpuClient& client) {
    return client.busy_share > most_idle_share;
}

struct Evidence {
    Affected affected;
    Coverage coverage;
    std::vector<Span> all;
    std::vector<double> taken_shares; ///< Of the affected stretches in which the probe lost time.
    double longest_slice_s = 0;
    bool all_probed = true;
    bool rival_seen = false; ///< By a probe, whether or not it harmed a point.
};

/// What the probes at all of a card's points say of another context's rhythm.
struct Rhythm {
    bool seen = false;
    bool in_bursts = false; ///< Few probes met it, so one that did was inside a burst.
    double usual_share = 0; ///< If it is not in bursts.
};

Rhythm rhythm_of(const CardStretches& card) {
    std::vector<double> shares;
    std::size_t met = 0;
    for (const Stretch& stretch : card.stretches) {
        met += stretch.conditions.longest_slice_s > 0 || stretch.conditions.taken_share > 0 ? 1 : 0;
        if (stretch.conditions.taken_share >= least_seen_share && !stretch.facts.starts_own_load) {
            shares.push_back(stretch.conditions.taken_share.value_or(0));
        }
    }
    std::ranges::sort(shares);
    const bool steady = !shares.empty() && 2 * met > card.stretches.size();
    return {!shares.empty(), !steady, steady ? shares[shares.size() / 2] : 0};
}

/// Whether the median sample is long enough to hold a turn of another context.
bool can_hold_a_slice(const Stretch& stretch) {
    const Metric* metric = stretch.result != nullptr ? leading_metric(*stretch.result) : nullptr;
    if (metric == nullptr || !stretch.result->measurement) {
        return true;
    }
    if (stretch.facts.timer == Timer::host) {
        return stretch.span.length_s() / static_cast<double>(metric->samples.size()) >= shortest_slice_s;
    }
    return operation_s(stretch.facts, *metric) * static_cast<double>(stretch.result->measurement->repeats) >=
           longest_whole_sample_s;
}

/// A rival mostly adds a tail that leaves the median where it was. It harms the median if it met most
/// samples, which the few that it spared then show, or all of them, which takes long samples or a lasting
/// burst.
bool is_harmed(const Stretch& stretch, const Rhythm& rhythm, bool rival_at_work) {
    const double taken = std::max(stretch.conditions.taken_share.value_or(0), rhythm.usual_share);
    const double least_gap = stretch.facts.timer == Timer::device ? least_device_gap : least_host_gap;
    return ((rhythm.seen || rival_at_work) &&
            (stretch.facts.slowed_by_any_rival || median_over_fastest(stretch) >= least_gap)) ||
           (taken >= (rhythm.in_bursts ? least_seen_share : Conditions::least_rival_share) &&
            can_hold_a_slice(stretch));
}

/// Whether the driver lists a busy rival for half of the span.
bool is_mostly_shared(const Session& session, const CardStretches& card, Span span) {
    double busy_s = 0;
    for (const GpuSample* sample : card_samples(session, card.card, span)) {
        busy_s += std::ranges::any_of(sample->others, is_busy) ? sample->span.overlap_s(span) : 0;
    }
    return busy_s > 0 && busy_s >= span.length_s() / 2;
}

/// Windows' counters tell of the time between their last two renewals, so a span's own answer comes after it.
bool is_shared_by_later_answer(const Session& session, const CardStretches& card, Span span) {
    constexpr double renewal_period_s = 0.8;
    const auto samples = card_samples(session, card.card, {span.begin_s, span.end_s + renewal_period_s});
    return span.length_s() < driver_lag_s && !samples.empty() &&
           std::ranges::any_of(samples.back()->others, is_busy);
}

Evidence gather(const Session& session, const CardStretches& card) {
    const Rhythm rhythm = rhythm_of(card);
    Evidence evidence{.rival_seen = rhythm.seen};
    for (const Stretch& stretch : card.stretches) {
        bool rival_at_work = false;
        bool accounted = false;
        for (const GpuSample* sample : card_samples(session, card.card, stretch.span)) {
            rival_at_work = rival_at_work || std::ranges::any_of(sample->others, is_working);
            accounted = accounted || (sample->others_complete &&
                                      std::ranges::all_of(sample->others, [](const GpuClient& client) {
                                          return client.busy_share.has_value();
                                      }));
        }
        const std::optional<double> taken = stretch.conditions.taken_share;
        const bool by_probe = is_harmed(stretch, rhythm, rival_at_work);
        const bool probed = taken && stretch.span.length_s() < driver_lag_s;
        const bool by_driver =
            !probed && (is_mostly_shared(session, card, stretch.span) ||
                        (session.host.is_windows && is_shared_by_later_answer(session, card, stretch.span)));
        if (by_probe || by_driver) {
            evidence.affected.add(stretch);
        }
        if (by_probe && taken >= least_seen_share) {
            evidence.taken_shares.push_back(taken.value_or(0));
            evidence.longest_slice_s =
                std::max(evidence.longest_slice_s, stretch.conditions.longest_slice_s.value_or(0));
        }
        evidence.coverage.count(session, stretch, probed || by_probe || accounted || by_driver);
        evidence.all.push_back(stretch.span);
        evidence.all_probed = evidence.all_probed && probed;
    }
    return evidence;
}

std::vector<GpuClient> clients_during(const Session& session, const CardStretches& card,
                                      std::vector<Span> spans) {
    return clients_while_listed(session.telemetry, card.card, merged(std::move(spans)));
}

std::string names_of(const std::vector<GpuClient>& clients) {
    std::vector<std::string> names;
    for (const GpuClient& client : clients) {
        names.push_back(client.name.empty() ? "a process whose name is hidden here" : client.name);
        names.back() += is_working(client)
                            ? fmt::format(" ({} busy)", format_percent(client.busy_share.value_or(0)))
                            : "";
    }
    return join(names);
}

/// Whether the others on the card are no more than a desktop: its display server, which also draws our own
/// window, and programs that are idle or draw lightly. The driver lists each of those, such as a browser.
bool is_desktop_alone(const Session& session, const CardStretches& card, const Evidence& evidence,
                      const std::vector<GpuClient>& clients) {
    // The driver's account lags or is missing, so a heavy loss overrules it.
    constexpr double most_desktop_share = 0.25;
    const bool light =
        std::ranges::all_of(evidence.taken_shares, [](double share) { return share < most_desktop_share; });
    const auto is_server = [](const GpuClient& client) { return draws_desktop(client.name); };
    const auto is_harmless = [&](const GpuClient& client) {
        const bool idle = client.busy_share && !is_working(client);
        return is_server(client) || (light && (idle || (!client.computes_only && !is_busy(client))));
    };
    // Windows lists its compositor only while that is busy, and WSL never does.
    const bool may_be_unlisted =
        session.host.is_windows || latest_status(session.telemetry, card.card).under_windows;
    const bool has_desktop = std::ranges::any_of(clients, is_server) || (light && may_be_unlisted);
    return has_desktop && std::ranges::all_of(clients, is_harmless);
}

/// The probes look only before and after a point, so they clear none once a rival is known. A desktop is
/// always there, and costs a short, host-timed point nothing that another attempt would win back.
std::vector<std::size_t> doubtful_points(const Session& session, const CardStretches& card,
                                         const Evidence& evidence) {
    const std::vector<GpuClient> clients = clients_during(session, card, evidence.all);
    const bool desktop_alone = is_desktop_alone(session, card, evidence, clients);
    if (!evidence.rival_seen && std::ranges::none_of(clients, is_working)) {
        return {};
    }
    const std::vector<std::size_t> harmed = evidence.affected.results();
    std::vector<std::size_t> points;
    for (const Stretch& stretch : card.stretches) {
        if (stretch.result != nullptr && !std::ranges::binary_search(harmed, stretch.index) &&
            (stretch.facts.timer == Timer::device || !desktop_alone)) {
            points.push_back(stretch.index);
        }
    }
    std::ranges::sort(points);
    return points;
}

Finding explain(const Session& session, const CardStretches& card, Evidence& evidence) {
    std::vector<std::string> sentences;
    if (!evidence.taken_shares.empty()) {
        std::ranges::sort(evidence.taken_shares);
        const std::string slices =
            ", in slices of up to " + format_quantity(evidence.longest_slice_s, Unit::seconds);
        sentences.push_back(
            fmt::format("A probe kernel lost {} of its time to other contexts{}.",
                        format_percent(evidence.taken_shares[evidence.taken_shares.size() / 2]),
                        evidence.longest_slice_s > 0 ? slices : ""));
    }
    std::vector<Span> late = evidence.affected.spans();
    for (Span& span : late) {
        span.end_s += driver_lag_s;
    }
    std::vector<GpuClient> clients = clients_during(session, card, std::move(late));
    const bool desktop_alone = is_desktop_alone(session, card, evidence, clients);
    if (std::ranges::any_of(clients, is_busy)) {
        std::erase_if(clients, std::not_fn(is_busy));
    }
    if (!clients.empty()) {
        sentences.push_back(fmt::format("The driver lists {}.", names_of(clients)));
    }
    sentences.emplace_back(
        "Processes take turns on a GPU, so a launch can wait for a whole slice, and long kernels "
        "are likely slower.");
    Finding finding{.id = id,
                    .severity = Severity::warning,
                    .headline = fmt::format("Another process was using {} {}", card.name,
                                            evidence.affected.when(session)),
                    .evidence = join(sentences, " "),
                    .action = clients.empty() || clients.front().name.empty()
                                  ? "Find it with nvidia-smi or nvtop, outside any container, and pause it; "
                                    "or use another card."
                                  : "Wait until it has ended, pause it, or use another card.",
                    .results = evidence.affected.results(),
                    .spans = evidence.affected.spans(),
                    .disturbance = Disturbance::passing,
                    .doubtful = doubtful_points(session, card, evidence)};
    if (desktop_alone) {
        finding.severity = Severity::note;
        finding.headline =
            fmt::format("The desktop was drawing on {} {}", card.name, evidence.affected.when(session));
        finding.action =
            "For the steadiest figures, leave the screen still and use gpuwb run, or a card with no display.";
    } else if (session.host.is_windows) {
        finding.action = clients.empty() || clients.front().name.empty()
                             ? windows_advice({}, "GPU")
                             : "Wait until it has ended, close it, or use another card.";
    } else if (latest_status(session.telemetry, card.card).under_windows) {
        finding.action = "Find it in Windows' Task Manager, and pause it.";
    }
    label_own_load(session, {LoadKind::gpu}, evidence.affected, finding);
    return finding;
}

void note_harmless_contexts(const Session& session, const CardStretches& card, const Evidence& evidence,
                            Diagnosis& diagnosis) {
    const std::vector<GpuClient> clients = clients_during(session, card, evidence.all);
    if (evidence.rival_seen || std::ranges::any_of(clients, is_working)) {
        diagnosis.findings.push_back(
            {.id = id,
             .headline = fmt::format("Another process was using {} for a part of the time", card.name),
             .evidence = fmt::format(
                 "{}{}", clients.empty() ? "" : "The driver lists " + names_of(clients) + ". ",
                 session.watch ? "Processes take turns on a GPU, so a launch can wait for its work."
                               : "It lengthened some samples, and may have cost long kernels a few percent."),
             .action = "Pause it if the slowest launches or small differences matter, or use another card.",
             .doubtful = doubtful_points(session, card, evidence)});
        return;
    }
    if (clients.empty()) {
        if (evidence.coverage.any_read()) {
            diagnosis.passed.push_back({id, fmt::format("No other process was seen using {}", card.name)});
        }
        return;
    }
    const bool known_idle = evidence.all_probed || std::ranges::all_of(clients, [](const GpuClient& client) {
                                return client.busy_share.has_value();
                            });
    diagnosis.findings.push_back(
        {.id = id,
         .headline =
             fmt::format("Another process holds {} context on {}", known_idle ? "an idle" : "a", card.name),
         .evidence =
             fmt::format("The driver lists {}. {}", names_of(clients),
                         known_idle ? "It took no time to speak of, and an idle context costs only memory."
                                    : "Whether it ran anything cannot be told here."),
         .action = known_idle ? "Nothing, unless the memory is needed or it starts to work."
                              : "Close it if the figures vary from run to run."});
}

} // namespace

void check_gpu_contention(const Session& session, Diagnosis& diagnosis) {
    const std::vector<CardStretches> cards = stretches_by_card(session);
    if (session.watch && cards.empty()) {
        diagnosis.not_checked.push_back({id, session.devices.empty()
                                                 ? "no GPU's sensors were found"
                                                 : "the program was not seen on any GPU"});
    }
    for (const CardStretches& card : cards) {
        if (card.is_cpu) {
            continue;
        }
        Evidence evidence = gather(session, card);
        evidence.coverage.report(session, id, &card, diagnosis,
                                 "not every process's use of it can be seen from here");
        if (evidence.affected.empty()) {
            note_harmless_contexts(session, card, evidence, diagnosis);
        } else {
            diagnosis.findings.push_back(explain(session, card, evidence));
        }
    }
}

} // namespace gpuwb
