#pragma once

#include "core/model/session.hpp"

#include <set>

namespace gpuwb {

/// Takes the names of hosts, users and processes, and devices' UUIDs, out of sessions and of text about them.
/// It learns the names from the sessions, so it cannot know one that only a title or a note holds.
class Anonymiser {
public:
    /// Learn every session before changing any: one's notes may name another's host.
    void learn(const Session& session);

    /// The figures and the findings stay as they are.
    [[nodiscard]] Session session(Session session) const;
    /// Also takes out UUIDs, addresses and paths other than the system's.
    [[nodiscard]] std::string text(std::string_view text) const;

private:
    void learn_name(const std::string& name, const std::string& stand_in);
    void learn_host(const std::string& name);
    void learn_process(const std::string& name);
    void learn_users(std::string_view text);
    [[nodiscard]] std::string without_names(std::string_view text) const;

    std::size_t sessions_ = 0;
    std::vector<std::string> hosts_;
    std::vector<std::string> uuids_;
    std::map<std::string, std::string, std::less<>> processes_;
    std::map<std::string, std::string, std::less<>> stand_ins_; ///< By the name in lower case.
    std::set<std::size_t, std::greater<>> lengths_;             ///< Of those names.
};

Session anonymised(Session session);

} // namespace gpuwb
