#pragma once

#include "core/model/session.hpp"

#include <filesystem>
#include <stop_token>

// The runs that are kept in the user's data folder.
namespace gpuwb {

struct HistoryEntry {
    std::string file;
    std::string started; ///< UTC, as in the session.
    std::string title;
    std::string host;
    std::vector<std::string> devices; ///< The labels of those that were measured.
    std::vector<std::string> tests;   ///< For a watch, "watch" and its program.
    std::string verdict;
    std::uint64_t warnings = 0;
    std::uint64_t failures = 0;
    bool recovered = false; ///< From the journal of a run that was cut short.
    std::string problem;    ///< Why the file cannot be opened, if it cannot; little else is then known.
};

/// Newest first. It first turns the journals of killed runs into sessions. A session's file is read only if
/// it has changed since it was kept or last listed. Throws InputError if the user has no data folder.
std::vector<HistoryEntry> list_history(const std::stop_token& stop = {});

/// What `gpuwb history --json` prints.
std::string history_json(const std::vector<HistoryEntry>& entries);

/// Where a session has been put.
struct Kept {
    std::string file;    ///< Empty if no folder would take it.
    std::string trouble; ///< Why it is not in the history, if it is not.

    /// For the user: where the session is, and any trouble.
    [[nodiscard]] std::string message() const;
};

/// Saves the session in the history or, failing that, in the first temporary folder that takes it. `name` is
/// for a journal, which has reserved one.
Kept keep_in_history(const Session& session, const std::string& name = "");

} // namespace gpuwb
