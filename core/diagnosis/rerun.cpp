#include "core/diagnosis/rules.hpp"
#include "core/experiments/facts.hpp"
#include "core/model/lists.hpp"
#include "core/model/text.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

std::string range_text(std::vector<double> slowdowns) {
    std::ranges::sort(slowdowns);
    const std::string least = format_quantity(slowdowns.front(), Unit::ratio);
    const std::string most = format_quantity(slowdowns.back(), Unit::ratio);
    return least == most ? most : least + " to " + most;
}

/// For the points that the run itself measured again.
void check_superseded(const Session& session, Diagnosis& diagnosis) {
    constexpr const char* id = "measured-again";
    constexpr double least_slowdown = 1.1;
    std::vector<std::size_t> repeated;
    std::vector<double> slowdowns;
    for (const Result& first : session.superseded) {
        const auto now = std::ranges::find(session.results, first.point, &Result::point);
        const std::size_t known = repeated.size();
        if (now != session.results.end() &&
            add_once(repeated, static_cast<std::size_t>(now - session.results.begin())) == known) {
            if (const double ratio = slowdown(first, *now).value_or(1); ratio >= least_slowdown) {
                slowdowns.push_back(ratio);
            }
        }
    }
    if (!slowdowns.empty()) {
        diagnosis.findings.push_back(
            {.id = id,
             .headline = fmt::format("The run measured {} again, and {} came out faster",
                                     counted(repeated.size(), "doubtful point"), slowdowns.size()),
             .evidence = fmt::format("At first, those had taken {} as long. The later figures are shown, and "
                                     "the session file has both.",
                                     range_text(slowdowns)),
             .action = "Nothing. A program that runs on this machine can meet the same delays."});
    } else if (!repeated.empty()) {
        diagnosis.passed.push_back(
            {id, fmt::format("The run measured {} again, and none came out much faster",
                             counted(repeated.size(), "doubtful point"))});
    }
}

} // namespace

// Runs last. A point that was disturbed once and not the next time gives the disturbance's cost.
void check_rerun(const Session& session, Diagnosis& diagnosis) {
    check_superseded(session, diagnosis);
    if (session.reruns.empty() || session.reruns.back().replaced.empty() || session.reruns.back().added ||
        !session.pending.empty()) {
        return;
    }
    const Rerun& rerun = session.reruns.back();
    const std::vector<std::size_t> disturbed = diagnosis.disturbed();
    std::vector<double> slowdowns;
    // A rerun's results are in the order of those that they replace.
    auto before = rerun.replaced.begin();
    for (std::size_t i = 0; i < session.results.size() && before != rerun.replaced.end(); ++i) {
        if (session.results[i].point != before->point) {
            continue;
        }
        if (const auto ratio = slowdown(*before++, session.results[i]);
            ratio && !std::ranges::binary_search(disturbed, i)) {
            slowdowns.push_back(*ratio);
        }
    }
    std::string evidence = "The earlier samples are still in the session file.";
    if (!slowdowns.empty()) {
        evidence = fmt::format("At the {} now undisturbed, the work had taken {} as long. {}",
                               counted(slowdowns.size(), "point"), range_text(slowdowns), evidence);
    }
    diagnosis.findings.push_back(
        {.id = "rerun",
         .headline = fmt::format("{} measured again", counted(rerun.replaced.size(), "disturbed point") +
                                                          (rerun.replaced.size() == 1 ? " was" : " were")),
         .evidence = evidence,
         .action = disturbed.empty() ? "No point is disturbed now."
                                     : "Some points are still disturbed; see the warnings."});
}

} // namespace gpuwb
