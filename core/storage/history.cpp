#include "core/storage/history.hpp"

#include "core/diagnosis/diagnosis.hpp"
#include "core/model/errors.hpp"
#include "core/model/lists.hpp"
#include "core/storage/fields.hpp"
#include "core/storage/history_folders.hpp"
#include "core/storage/journal.hpp"
#include "core/storage/json.hpp"
#include "core/storage/session_file.hpp"
#include "core/system/files.hpp"

#include <fmt/core.h>

#include <set>

// Each session has a file in the index folder, with what a listing shows. It is only a cache: one that is
// missing, damaged or stale is made again.
namespace gpuwb {

template <class Io>
void fields(Io& io, IndexedFigure& figure) {
    io("identity", figure.identity);
    fields(io, figure.point);
    io("method_id", figure.method_id);
    io("median", figure.median);
}

template <class Io>
void fields(Io& io, HistoryEntry& entry) {
    io("file", entry.file);
    io("started", entry.started);
    io("title", entry.title);
    io("host", entry.host);
    io("devices", entry.devices);
    io("tests", entry.tests);
    io("verdict", entry.verdict);
    io("health", entry.health);
    io("warnings", entry.warnings);
    io("failures", entry.failures);
    io("recovered", entry.recovered);
    io.if_any("problem", entry.problem);
}

namespace {

namespace fs = std::filesystem;

fs::path index_file_of(const fs::path& file) {
    return index_folder() / file.filename().replace_extension(".json");
}

/// Changes with the file, and with the rules that give the verdict.
std::string stamp_of(const fs::path& file) {
    std::error_code ignored;
    return fmt::format("{} {} {}", product_version(), fs::file_size(file, ignored),
                       fs::last_write_time(file, ignored).time_since_epoch().count());
}

HistoryEntry entry_of(const Session& session, const fs::path& file) {
    const Diagnosis diagnosis = diagnose(session);
    HistoryEntry entry{.file = file.string(),
                       .started = session.reruns.empty() ? session.started : session.reruns.back().started,
                       .title = session.title,
                       .host = session.host.name,
                       .verdict = verdict(session, diagnosis),
                       .warnings = diagnosis.warnings(),
                       .failures = session.failures(),
                       .recovered = file.stem().string().ends_with(recovered_suffix),
                       .health = diagnosis.health.empty() ? std::nullopt
                                                          : std::optional(diagnosis.health.front().state),
                       .figures = figures_to_index(session, diagnosis)};
    std::vector<std::string> ids;
    for (const Result& result : session.results) {
        add_once(ids, result.point.device);
        add_once(entry.tests, result.point.test);
    }
    if (session.watch) {
        entry.tests = {session.kind() == SessionKind::sensors
                           ? "sensors"
                           : (session.trace ? "trace " : "watch ") + session.watch->command.front()};
        for (const DeviceInfo& card : session.devices) {
            entry.devices.push_back(card.name);
        }
    }
    for (const std::string& id : ids) {
        entry.devices.push_back(session.label_of(id));
    }
    return entry;
}

/// False if it could not be written, which only makes the next listing slower.
bool write_index_file(const HistoryEntry& entry, const std::string& stamp) {
    JsonWriter out;
    out("stamp", stamp);
    out.write(entry);
    out("figures", entry.figures);
    try {
        write_atomically(index_file_of(entry.file), out.text(), FileAccess::owner_only);
        return true;
    } catch (const InputError&) {
        return false;
    }
}

std::optional<HistoryEntry> read_index_file(const fs::path& file, const std::string& stamp) {
    try {
        const JsonReader in = JsonReader::parse(read_file(index_file_of(file), mib));
        std::string stamped;
        in("stamp", stamped);
        HistoryEntry entry;
        in.read(entry);
        in("figures", entry.figures);
        entry.file = file.string(); // the folder may have moved
        return stamped == stamp ? std::optional(entry) : std::nullopt;
    } catch (const std::runtime_error&) {
        return std::nullopt;
    }
}

HistoryEntry look_up(const fs::path& file) {
    const std::string stamp = stamp_of(file);
    if (auto entry = read_index_file(file, stamp)) {
        return std::move(*entry);
    }
    try {
        HistoryEntry entry = entry_of(load_session(file), file);
        write_index_file(entry, stamp);
        return entry;
    } catch (const InputError& error) {
        return {.file = file.string(), .problem = error.what()};
    }
}

std::string write_run(std::string_view text, const std::string& name) {
    prepare_history_folders();
    const fs::path file = kept_runs_folder() / (name + ".gpuwb");
    write_atomically(file, text, FileAccess::owner_only);
    return file.string();
}

std::string save_as(const Session& session, const std::string& name) {
    std::string file = write_run(encode_session(session), name);
    write_index_file(entry_of(session, file), stamp_of(file));
    return file;
}

std::string write_under_free_name(std::string_view text, const std::string& started) {
    const HeldFile reserved = reserve_run(started);
    try {
        std::string file = write_run(text, reserved.path().stem().string());
        reserved.remove();
        return file;
    } catch (const InputError&) {
        reserved.remove();
        throw;
    }
}

bool holds(const fs::path& file, std::string_view text) {
    try {
        std::error_code ignored;
        return fs::file_size(file, ignored) == text.size() && read_file(file, text.size()) == text;
    } catch (const InputError&) {
        return false;
    }
}

/// Empty if no folder takes it.
std::string rescue(const Session& session) {
    const std::string text = encode_session(session);
    for (const fs::path& parent : spare_folders()) {
        fs::path folder;
        try {
            folder = make_private_folder(parent);
            write_atomically(folder / "run.gpuwb", text, FileAccess::owner_only);
            return (folder / "run.gpuwb").string();
        } catch (const InputError&) {
            std::error_code ignored;
            fs::remove(folder, ignored);
        }
    }
    return {};
}

} // namespace

Notice KeptSession::notice() const {
    if (trouble.empty()) {
        return {NoticeKind::info, "the session is kept in " + file};
    }
    if (file.empty()) {
        return {NoticeKind::failure, trouble + "; no temporary folder would take the session either"};
    }
    return {
        NoticeKind::warning,
        fmt::format("{}; the session is kept in {} instead, so move it somewhere lasting", trouble, file)};
}

KeptSession keep_in_history(const Session& session, const std::string& name) {
    try {
        return {name.empty() ? write_under_free_name(encode_session(session), session.started)
                             : save_as(session, name)};
    } catch (const InputError& error) {
        return {rescue(session), error.what()};
    }
}

std::string copy_into_history(const fs::path& file, const std::string& started) {
    const std::string text = read_file(file, largest_session_bytes);
    std::error_code ignored;
    for (const auto& found : fs::directory_iterator(kept_runs_folder(), ignored)) {
        // The file itself, or a link, is no copy.
        if (found.path().extension() == ".gpuwb" && !found.is_symlink(ignored) && holds(found.path(), text) &&
            !fs::equivalent(found.path(), file, ignored)) {
            return found.path().string();
        }
    }
    return write_under_free_name(text, started);
}

std::vector<HistoryEntry> list_history(const std::stop_token& stop) {
    prepare_history_folders();
    std::vector<HistoryEntry> entries = recover_journals(save_as);
    std::error_code ignored;
    for (const auto& found : fs::directory_iterator(kept_runs_folder(), ignored)) {
        if (!stop.stop_requested() && found.path().extension() == ".gpuwb" &&
            found.is_regular_file(ignored)) {
            entries.push_back(look_up(found.path()));
        }
    }
    for (HistoryEntry& entry : entries) {
        const std::uintmax_t bytes = fs::file_size(entry.file, ignored);
        entry.bytes = ignored ? 0 : bytes;
    }
    // Runs that began in the same second are numbered, and a longer number is a later one.
    std::ranges::sort(entries, std::greater{}, [](const HistoryEntry& entry) {
        return std::tuple(std::string_view(entry.started), entry.file.size(), std::string_view(entry.file));
    });
    return entries;
}

std::vector<HistoryEntry> latest_runs(std::size_t most) {
    // A file's name starts with the time at which its run began.
    std::set<fs::path, std::greater<>> files;
    std::error_code ignored;
    for (const auto& found : fs::directory_iterator(kept_runs_folder(), ignored)) {
        if (found.path().extension() == ".gpuwb" && found.is_regular_file(ignored)) {
            files.insert(found.path());
        }
    }
    std::vector<HistoryEntry> entries;
    for (auto file = files.begin(); file != files.end() && entries.size() < most; ++file) {
        entries.push_back(look_up(*file));
    }
    return entries;
}

void delete_from_history(const HistoryEntry& entry) {
    std::error_code error;
    if (fs::remove(entry.file, error); error) {
        throw InputError(fmt::format("cannot delete {}: {}", entry.file, error.message()));
    }
    fs::remove(index_file_of(entry.file), error); // only a cache
}

std::string history_json(const std::vector<HistoryEntry>& entries) {
    JsonWriter out;
    out("folder", kept_runs_folder().string());
    out("runs", entries);
    return out.text(true);
}

} // namespace gpuwb
