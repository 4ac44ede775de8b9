#include "core/diagnosis/figures.hpp"
#include "core/diagnosis/rules.hpp"
#include "core/diagnosis/stretches.hpp"
#include "core/model/text.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

constexpr const char* id = "interference";
// The whole interval must lie above this.
constexpr double least_slowdown = 1.05;

struct Slowdown {
    LoadKind load = LoadKind::cpu;
    std::string workload;
    Summary ratio;
};

std::map<std::string, std::vector<Slowdown>> slowdowns_by_device(const Session& session) {
    std::map<std::string, std::vector<Slowdown>> slowdowns;
    for (const Stretch& stretch : stretches_of(session)) {
        const Metric* metric = stretch.is(id) ? stretch.result->metric("slowdown") : nullptr;
        if (metric == nullptr) {
            continue;
        }
        const auto word = [&](const char* name) {
            const Params& params = stretch.result->point.params;
            const auto* text = params.contains(name) ? std::get_if<std::string>(&params.at(name)) : nullptr;
            return text != nullptr ? *text : "";
        };
        if (const auto load = from_name<LoadKind>(word("load"))) {
            slowdowns[stretch.result->point.device].push_back({*load, word("workload"), metric->summary});
        }
    }
    return slowdowns;
}

} // namespace

// The loads are ours and asked for, so this is a note and flags no point.
void check_interference(const Session& session, Diagnosis& diagnosis) {
    for (auto& [device, slowdowns] : slowdowns_by_device(session)) {
        const std::size_t tried = slowdowns.size();
        std::erase_if(slowdowns,
                      [](const Slowdown& slowdown) { return slowdown.ratio.low < least_slowdown; });
        if (slowdowns.empty()) {
            diagnosis.passed.push_back(
                {id, fmt::format("No load of ours clearly slowed {}", session.label_of(device))});
            continue;
        }
        std::ranges::stable_sort(slowdowns, std::greater{},
                                 [](const Slowdown& slowdown) { return slowdown.ratio.median; });
        std::vector<std::string> pairs;
        for (const Slowdown& slowdown :
             std::span(slowdowns).first(std::min<std::size_t>(slowdowns.size(), 4))) {
            pairs.push_back(fmt::format("{} beside the {} load {} ({} to {})", slowdown.workload,
                                        label_of(slowdown.load), factor_text(slowdown.ratio.median),
                                        factor_text(slowdown.ratio.low), factor_text(slowdown.ratio.high)));
        }
        const Slowdown& worst = slowdowns.front();
        diagnosis.findings.push_back(
            {.id = id,
             .headline =
                 fmt::format("Beside our own {} load, {} on {} takes {} as long", label_of(worst.load),
                             worst.workload, session.label_of(device), factor_text(worst.ratio.median)),
             .evidence = fmt::format(
                 "Alternating with and without each load showed a slowdown in {} of {}. The largest, "
                 "with 95% intervals: {}.",
                 slowdowns.size(), counted(tried, "pairing"), join(pairs, "; ")),
             .action = "Keep such work off this machine while timing, or while running anything like these "
                       "workloads."});
    }
}

} // namespace gpuwb
