#include "core/views/headlines.hpp"

#include "core/experiments/catalogue.hpp"
#include "core/views/ceiling.hpp"
#include "core/views/selection.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

/// Each device's best result, by the device's number.
std::map<std::size_t, std::size_t> best_results(const Session& session, const Experiment& experiment,
                                                const Headline& headline) {
    const Subject& subject = headline.subject;
    const MetricInfo& metric = *experiment.metric(subject.metrics.front());
    const auto merit = [&](std::size_t index) {
        return session.results[index].metric(metric.id)->summary.median *
               ((metric.better == Better::higher) != headline.worst ? 1 : -1);
    };
    std::map<std::size_t, std::size_t> best;
    for (const std::size_t index : select(session, experiment, subject)) {
        std::size_t& held =
            best.try_emplace(device_number(session, session.results[index].point.device), index)
                .first->second;
        held = merit(index) > merit(held) ? index : held;
    }
    return best;
}

HeadlineCard card_of(const Session& session, const Diagnosis& diagnosis, const Experiment& experiment,
                     const Headline& headline) {
    const Subject& subject = headline.subject;
    const Variants variants(session, experiment, subject);
    HeadlineCard card{experiment.id, headline.title};
    for (const auto& [device, index] : best_results(session, experiment, headline)) {
        const Result& result = session.results[index];
        const Metric& metric = *result.metric(subject.metrics.front());
        Figure figure{.device_label = session.label_of(result.point.device),
                      .device = device,
                      .value = format_quantity(metric.summary.median, metric.unit),
                      .conditions = x_text(result.point, experiment, subject),
                      .flags = diagnosis.flags(index)};
        if (const std::string variant = variants.label(result.point); !variant.empty()) {
            figure.conditions += (figure.conditions.empty() ? "" : ", ") + variant;
        }
        if (headline.names_method && result.measurement) {
            figure.conditions += "; " + result.measurement->method;
        }
        if (const auto limit = limit_of(session, result, subject)) {
            const double share = metric.summary.median / limit->value;
            figure.conditions += fmt::format("; {:.0f}% of {}", 100 * share, limit->name);
            if (share <= 1) {
                figure.share_of_limit = share;
            } else if (subject.ceiling != Ceiling::arithmetic) {
                figure.conditions += ", so the data cannot all have crossed it";
            }
        }
        card.figures.push_back(std::move(figure));
    }
    return card;
}

} // namespace

std::vector<HeadlineCard> headlines(const Session& session, const Diagnosis& diagnosis) {
    std::vector<HeadlineCard> cards;
    for (const Experiment& experiment : catalogue()) {
        for (const Headline& headline : experiment.headlines) {
            if (HeadlineCard card = card_of(session, diagnosis, experiment, headline);
                !card.figures.empty()) {
                cards.push_back(std::move(card));
            }
        }
    }
    return cards;
}

} // namespace gpuwb
