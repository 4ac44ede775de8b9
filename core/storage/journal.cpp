#include "core/storage/journal.hpp"

#include "core/model/errors.hpp"
#include "core/program/breakdown.hpp"
#include "core/storage/fields.hpp"
#include "core/storage/history_folders.hpp"
#include "core/storage/session_file.hpp"
#include "core/storage/tagged_line.hpp"
#include "core/system/files.hpp"

#include <fmt/core.h>

// A journal is JSON lines: a heading, and then the run's events.
namespace gpuwb {

template <class Io>
void fields(Io& io, RunStarted& event) {
    io("started", event.started);
    io("request", event.request);
    io("inventory", event.inventory);
    io("points", event.points);
    io.if_any("past", event.past);
}

template <class Io>
void fields(Io& io, RerunStarted& event) {
    io("started", event.started);
    io("earlier", event.earlier);
    io("indices", event.indices);
    io.if_any("added", event.added);
    io.if_any("points", event.points);
}

namespace {

namespace fs = std::filesystem;

constexpr Tags<Event> tags{"run", "rerun",    "machine", "inventory", "result", "host",  "gpu",
                           "gap", "baseline", "watch",   "ended",     "card",   "again", "trace"};

struct Heading {
    std::string product_version;
    std::string title;
    std::string notes;
};

template <class Io>
void fields(Io& io, Heading& heading) {
    io("product_version", heading.product_version);
    io("title", heading.title);
    io("notes", heading.notes);
}

const std::string* start_time(const Event& event) {
    const auto* run = std::get_if<RunStarted>(&event);
    const auto* rerun = std::get_if<RerunStarted>(&event);
    return run != nullptr ? &run->started : rerun != nullptr ? &rerun->started : nullptr;
}

void describe(Session& session, const std::string& title, const std::string& notes) {
    session.title = title.empty() ? session.title : title;
    session.notes = notes.empty() ? session.notes : notes;
}

/// Throws JsonError for what folding could not take.
void check_fit(const Session& session, const Event& event, bool first) {
    if (first ? start_time(event) == nullptr : std::holds_alternative<RunStarted>(event)) {
        throw JsonError("a journal begins with a start, and only a rerun may follow it");
    }
    if (const auto* rerun = std::get_if<RerunStarted>(&event)) {
        std::vector<std::size_t> indices = rerun->indices;
        std::ranges::sort(indices);
        if (std::ranges::adjacent_find(indices) != indices.end() ||
            (!indices.empty() && indices.back() >= rerun->earlier.results.size())) {
            throw JsonError("a rerun should name each result once at most");
        }
    }
    if (std::holds_alternative<Result>(event) && session.pending.empty()) {
        throw JsonError("there are more results than points");
    }
}

/// Nothing at the end, or at a line that was cut short.
std::optional<std::string_view> next_line(std::string_view& text) {
    const auto end = text.find('\n');
    if (end == std::string_view::npos) {
        return std::nullopt;
    }
    return std::exchange(text, text.substr(end + 1)).substr(0, end);
}

/// Gives a session that was cut short its end.
void end_early(Session& session) {
    while (session.reruns.empty() && !session.pending.empty()) {
        fold_into(session, unmeasured(session.pending.front(), Status::cancelled, {CauseKind::killed}));
    }
    if (session.watch && !session.watch->exit_code) {
        session.watch->span.end_s = session.duration_s;
    }
    fold_into(session, RunEnded{});
}

struct Recovery {
    Session session;
    bool worth_keeping = false; ///< It has a result or a watch that no earlier session has.
};

Recovery recover(std::string_view text) {
    Heading heading;
    Recovery recovery;
    Session& session = recovery.session;
    bool first = true;
    try {
        JsonReader::parse(next_line(text).value_or("")).read(heading);
        while (const auto line = next_line(text)) {
            Event event = decode_tagged<Event>(JsonReader::parse(*line), tags);
            check_fit(session, event, first);
            const auto* result = std::get_if<Result>(&event);
            recovery.worth_keeping = recovery.worth_keeping || std::holds_alternative<Watch>(event) ||
                                     (result != nullptr && result->status != Status::cancelled);
            fold_into(session, std::move(event));
            first = false;
        }
        if (first) {
            throw JsonError("it ends before the run's start");
        }
    } catch (const JsonError& error) {
        if (first) {
            throw InputError(fmt::format("the journal is damaged: {}", error.what()));
        }
    }
    if (session.reruns.empty()) {
        session.product_version = heading.product_version;
    }
    end_early(session);
    describe(session, heading.title, heading.notes);
    return recovery;
}

} // namespace

Journal::Journal(std::string title, std::string notes, Notify notify)
    : title_(std::move(title)), notes_(std::move(notes)), notify_(std::move(notify)) {}

Journal::~Journal() = default;

void Journal::add(Event event) {
    try {
        if (!broken_) {
            write(event);
        }
    } catch (const InputError& error) {
        broken_ = true;
        if (notify_) {
            notify_({NoticeKind::warning,
                     fmt::format("{}; the run goes on, but if it is killed its results cannot be recovered",
                                 error.what())});
        }
    }
    const auto* result = std::get_if<Result>(&event);
    measured_ = measured_ || std::holds_alternative<Watch>(event) ||
                (result != nullptr && (result->status == Status::ok || is_failure(result->status)));
    const bool starts = start_time(event) != nullptr;
    fold_into(session_, std::move(event));
    if (starts) {
        describe(session_, title_, notes_);
    }
}

// The worker starts no point until the last one's result has been taken, so the large writes fall between
// points. Readings are a few kilobytes a second, and no point waits for the disk. A watch reads ever less
// often, so its journal grows only with the logarithm of its length.
void Journal::write(const Event& event) {
    const std::string* started = start_time(event);
    if (started != nullptr && !file_) {
        file_ = std::make_unique<HeldFile>(reserve_run(*started));
        JsonWriter heading;
        heading.write(Heading{product_version(), title_, notes_});
        unwritten_ = heading.text() + "\n";
    }
    const auto* trace = std::get_if<ProgramTrace>(&event);
    unwritten_ += trace != nullptr ? line_for(*trace) : encode_tagged(event, tags);
    const bool urgent = started != nullptr || std::holds_alternative<Result>(event) ||
                        std::holds_alternative<Watch>(event) || std::holds_alternative<RunEnded>(event);
    if (file_ && (urgent || since_written_.seconds() >= 1)) {
        file_->append(std::exchange(unwritten_, {}));
        since_written_ = Stopwatch();
    }
    // A rerun starts with the whole earlier session, which must not reach the disk in the middle of a point.
    if (started != nullptr) {
        file_->flush();
    }
}

// Each trace holds all that the earlier ones held, so one is written only when it covers a tenth more time.
// Its events, which are most of its size, are left for the session's file.
std::string Journal::line_for(const ProgramTrace& trace) {
    const double traced_s = trace.total().span.length_s();
    const std::pair shape(has_work(trace), trace.gaps.size());
    if (shape == journalled_shape_ && traced_s <= 1.1 * journalled_trace_s_) {
        return {};
    }
    journalled_trace_s_ = traced_s;
    journalled_shape_ = shape;
    ProgramTrace sums = trace;
    sums.events.clear();
    sums.events_left_out = trace.total().span;
    return encode_tagged(Event(std::move(sums)), tags);
}

KeptSession Journal::keep() {
    KeptSession kept = keep_in_history(session_, file_ ? file_->path().stem().string() : "");
    // Otherwise a whole journal stays, and the run reaches the history once there is room.
    if (kept.trouble.empty() || (broken_ && !kept.file.empty())) {
        discard();
    }
    file_.reset();
    return kept;
}

void Journal::discard() {
    if (const auto file = std::move(file_)) {
        file->remove();
    }
}

Session read_journal(std::string_view text) {
    return recover(text).session;
}

std::vector<HistoryEntry>
recover_journals(const std::function<void(const Session&, const std::string&)>& keep) {
    std::vector<HistoryEntry> failed;
    std::error_code ignored;
    for (const auto& found : fs::directory_iterator(journals_folder(), ignored)) {
        const auto journal = found.path().extension() == journal_extension
                                 ? HeldFile::take_abandoned(found.path())
                                 : std::nullopt;
        if (!journal) {
            continue;
        }
        const std::string name = found.path().stem().string();
        HistoryEntry entry{.file = found.path().string()};
        try {
            if (!fs::exists(kept_runs_folder() / (name + ".gpuwb"), ignored)) {
                const auto [session, worth_keeping] = recover(read_file(found.path(), largest_session_bytes));
                entry.started = session.started;
                if (worth_keeping) {
                    keep(session, name + std::string(recovered_suffix));
                }
            }
            journal->remove();
        } catch (const InputError& error) {
            entry.problem = fmt::format("not recovered yet: {}", error.what());
            failed.push_back(std::move(entry));
        }
    }
    return failed;
}

} // namespace gpuwb
