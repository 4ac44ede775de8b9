#include "core/diagnosis/rules.hpp"
#include "core/model/text.hpp"

#include <fmt/core.h>

namespace gpuwb {

std::vector<std::string> Diagnosis::flags(std::size_t result) const {
    std::vector<std::string> ids;
    for (const Finding& finding : findings) {
        if (std::ranges::binary_search(finding.results, result)) {
            ids.push_back(finding.id);
        }
    }
    return ids;
}

std::size_t Diagnosis::warnings() const {
    return std::ranges::count(findings, Severity::warning, &Finding::severity);
}

Diagnosis diagnose(const Session& session) {
    Diagnosis diagnosis;
    for (const auto rule : {check_host_load, check_power_cap}) {
        rule(session, diagnosis);
    }
    std::ranges::stable_sort(diagnosis.findings, std::greater{}, &Finding::severity);
    return diagnosis;
}

std::string verdict(const Session& session, const Diagnosis& diagnosis) {
    const std::size_t verified = session.count(Status::ok);
    std::vector<std::string> parts{verified == 0 ? "Nothing was measured"
                                                 : counted(verified, "point") + " measured and verified"};
    const auto add = [&](std::size_t count, std::string_view what) {
        if (count > 0) {
            parts.push_back(fmt::format("{} {}", count, what));
        }
    };
    add(session.failures(), "failed");
    add(session.count(Status::unsupported), "unsupported");
    add(session.count(Status::cancelled), "cancelled");
    add(session.pending.size(), "to go");

    std::string text = join(parts) + ".";
    if (diagnosis.warnings() > 0) {
        text += fmt::format(" {}.", diagnosis.findings.front().headline);
    } else if (verified > 0 && session.pending.empty()) {
        text += diagnosis.not_checked.empty() ? " No warnings."
                                              : fmt::format(" No warnings, but {} could not be made.",
                                                            counted(diagnosis.not_checked.size(), "check"));
    }
    return text;
}

} // namespace gpuwb
