#pragma once

#include "core/model/session.hpp"

namespace gpuwb {

enum class Severity { note, warning };
constexpr auto names(Severity /*tag*/) {
    return std::to_array<std::string_view>({"note", "warning"});
}

struct Finding {
    std::string id;
    Severity severity = Severity::note;
    std::string headline;
    std::string evidence;
    std::string action;
    std::vector<std::size_t> results; ///< The points affected, as indices into the session's, ascending.
    std::vector<Span> spans;          ///< When it happened.
    bool disturbance = false;         ///< The points may come out otherwise if they are measured again.
};

/// A rule that raised nothing, with what it saw or why it could not look.
struct Check {
    std::string id;
    std::string text;
};

struct Diagnosis {
    std::vector<Finding> findings; ///< Warnings first, and those that affect more points before the others.
    std::vector<Check> passed;
    std::vector<Check> not_checked;

    /// The ids of the findings that affect a result.
    [[nodiscard]] std::vector<std::string> flags(std::size_t result) const;
    /// The results that are worth measuring again, ascending.
    [[nodiscard]] std::vector<std::size_t> disturbed() const;
    [[nodiscard]] std::size_t warnings() const;
};

/// For display: checks with the same text become one, whose id lists theirs.
std::vector<Check> grouped(const std::vector<Check>& checks);

/// Depends on the session alone, so every view of it agrees.
Diagnosis diagnose(const Session& session);

/// The session in a sentence or two.
std::string verdict(const Session& session, const Diagnosis& diagnosis);

} // namespace gpuwb
