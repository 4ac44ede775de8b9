#pragma once

#include "core/diagnosis/diagnosis.hpp"

#include <gmock/gmock.h>

// Matchers for a Diagnosis's lists.
namespace gpuwb::test {

/// A finding whose headline, evidence or action holds each of the texts.
inline testing::Matcher<Finding> finding(const std::string& id, Severity severity,
                                         const std::vector<std::size_t>& results,
                                         const std::vector<std::string>& texts = {}) {
    std::vector<testing::Matcher<std::string>> parts;
    parts.reserve(texts.size());
    for (const std::string& text : texts) {
        parts.emplace_back(testing::HasSubstr(text));
    }
    const auto all_text = [](const Finding& found) {
        return found.headline + " " + found.evidence + " " + found.action;
    };
    return testing::AllOf(testing::Field(&Finding::id, id), testing::Field(&Finding::severity, severity),
                          testing::Field(&Finding::results, results),
                          testing::ResultOf(all_text, testing::AllOfArray(parts)));
}

inline testing::Matcher<std::vector<Check>> has_check(const std::string& id, const std::string& text = "") {
    return testing::Contains(testing::AllOf(testing::Field(&Check::id, id),
                                            testing::Field(&Check::text, testing::HasSubstr(text))));
}

} // namespace gpuwb::test

namespace gpuwb {

inline std::ostream& operator<<(std::ostream& out, const Finding& finding) {
    return out << name_of(finding.severity) << " " << finding.id << ": " << finding.headline << ". "
               << finding.evidence << " " << finding.action;
}

inline std::ostream& operator<<(std::ostream& out, const Check& check) {
    return out << check.id << ": " << check.text;
}

} // namespace gpuwb
