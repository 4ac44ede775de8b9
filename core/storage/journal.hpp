#pragma once

#include "core/model/events.hpp"
#include "core/storage/history.hpp"

#include <functional>
#include <memory>

namespace gpuwb {

class HeldFile;

/// Takes a run's events and sees that its results are never lost: in a journal while it goes on, and in the
/// history once it has ended. The journal of a Keeper that ends without `keep` is recovered later.
class Keeper {
public:
    /// Empty texts leave the session's own. `warn` is called once if the journal cannot be written.
    explicit Keeper(std::string title = "", std::string notes = "",
                    std::function<void(const std::string&)> warn = {});
    Keeper(const Keeper&) = delete;
    Keeper& operator=(const Keeper&) = delete;
    ~Keeper();

    /// Folds the event into the session. A result is in the journal when this returns.
    void add(Event event);

    /// False until the run's first event.
    [[nodiscard]] bool started() const { return !session_.started.empty(); }
    [[nodiscard]] const Session& session() const { return session_; }

    /// Moves the run from its journal into the history.
    Kept keep();

private:
    void write(const Event& event);

    std::string title_;
    std::string notes_;
    std::function<void(const std::string&)> warn_;
    Session session_;
    std::unique_ptr<HeldFile> journal_;
    bool broken_ = false;
    std::string unwritten_;
    Stopwatch since_written_;
};

/// The session that a journal's text holds, up to its first line that is cut short or damaged. Points that
/// had no result are `cancelled`. Throws InputError if not even the start can be read.
Session read_journal(std::string_view text);

// For history.cpp. A run's journal and its session have one name, which the journal's file reserves.

/// Makes the journal's file under the first free name for a run that started then. Throws InputError.
HeldFile reserve_run(const std::string& started);

/// Ends the name of a session that was recovered.
constexpr std::string_view recovered_suffix = "-recovered";

/// Gives each abandoned journal's session to `keep` with its name, and then removes the journal. Gives back
/// the journals for which reading or `keep` threw.
std::vector<HistoryEntry>
recover_journals(const std::function<void(const Session&, const std::string&)>& keep);

} // namespace gpuwb
