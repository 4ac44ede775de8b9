#pragma once

#include "core/model/notice.hpp"
#include "core/model/session.hpp"
#include "core/storage/past.hpp"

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
    std::optional<HealthState> health; ///< Of its worst card, if it has one.
    std::vector<IndexedFigure> figures;
    std::uint64_t bytes = 0; ///< Of the file. Only list_history fills it.
};

/// Newest first. It first turns the journals of killed runs into sessions. A session's file is read only if
/// it has changed since it was kept or last listed. Throws InputError if the user has no data folder.
std::vector<HistoryEntry> list_history(const std::stop_token& stop = {});

/// The newest of the sessions, without recovering any. Throws InputError if the user has no data folder.
std::vector<HistoryEntry> latest_runs(std::size_t most);

/// For good. Throws InputError.
void delete_from_history(const HistoryEntry& entry);

/// What `gpuwb history --json` prints.
std::string history_json(const std::vector<HistoryEntry>& entries);

/// Where a session has been put.
struct KeptSession {
    std::string file;    ///< Empty if no folder would take it.
    std::string trouble; ///< Why it is not in the history, if it is not.

    /// Where the session is, and any trouble.
    [[nodiscard]] Notice notice() const;
};

/// Saves the session in the history or, failing that, in the first temporary folder that takes it. `name` is
/// for a journal, which has reserved one.
KeptSession keep_in_history(const Session& session, const std::string& name = "");

/// Gives another file of the history that holds the same bytes as this session file, and makes one if there
/// is none. `started` is the session's. Throws InputError.
std::string copy_into_history(const std::filesystem::path& file, const std::string& started);

} // namespace gpuwb
