#include "core/storage/history.hpp"

#include "core/diagnosis/diagnosis.hpp"
#include "core/model/errors.hpp"
#include "core/model/lists.hpp"
#include "core/storage/journal.hpp"
#include "core/storage/json.hpp"
#include "core/storage/session_file.hpp"
#include "core/system/files.hpp"
#include "core/system/held_file.hpp"

#include <fmt/core.h>

// Each session has a card in the index folder, with what a listing shows. Cards are only a cache: one that is
// missing, damaged or stale is made again.
namespace gpuwb {

template <class Io>
void fields(Io& io, HistoryEntry& entry) {
    io("file", entry.file);
    io("started", entry.started);
    io("title", entry.title);
    io("host", entry.host);
    io("devices", entry.devices);
    io("tests", entry.tests);
    io("verdict", entry.verdict);
    io("warnings", entry.warnings);
    io("failures", entry.failures);
    io("recovered", entry.recovered);
    io.if_any("problem", entry.problem);
}

namespace {

namespace fs = std::filesystem;

fs::path card_of(const fs::path& file) {
    return user_data_folder() / "index" / file.filename().replace_extension(".json");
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
                       .recovered = file.stem().string().ends_with(recovered_suffix)};
    std::vector<std::string> ids;
    for (const Result& result : session.results) {
        add_once(ids, result.point.device);
        add_once(entry.tests, result.point.test);
    }
    if (session.watch) {
        entry.tests = {session.watch->command.empty() ? "sensors"
                                                      : "watch " + session.watch->command.front()};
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
bool write_card(const HistoryEntry& entry, const std::string& stamp) {
    JsonWriter out;
    out("stamp", stamp);
    out.write(entry);
    std::error_code ignored;
    fs::create_directories(card_of(entry.file).parent_path(), ignored);
    try {
        write_atomically(card_of(entry.file), out.text());
        return true;
    } catch (const InputError&) {
        return false;
    }
}

std::optional<HistoryEntry> read_card(const fs::path& file, const std::string& stamp) {
    try {
        const JsonReader in = JsonReader::parse(read_file(card_of(file), mib));
        std::string stamped;
        in("stamp", stamped);
        HistoryEntry entry;
        in.read(entry);
        entry.file = file.string(); // the folder may have moved
        return stamped == stamp ? std::optional(entry) : std::nullopt;
    } catch (const std::runtime_error&) {
        return std::nullopt;
    }
}

HistoryEntry look_up(const fs::path& file) {
    const std::string stamp = stamp_of(file);
    if (auto entry = read_card(file, stamp)) {
        return std::move(*entry);
    }
    try {
        HistoryEntry entry = entry_of(load_session(file), file);
        write_card(entry, stamp);
        return entry;
    } catch (const InputError& error) {
        return {.file = file.string(), .problem = error.what()};
    }
}

std::string save_as(const Session& session, const std::string& name) {
    std::error_code ignored; // saving reports it
    fs::create_directories(kept_runs_folder(), ignored);
    const fs::path file = kept_runs_folder() / (name + ".gpuwb");
    save_session(session, file);
    write_card(entry_of(session, file), stamp_of(file));
    return file.string();
}

std::string save_under_free_name(const Session& session) {
    const HeldFile reserved = reserve_run(session.started);
    try {
        std::string file = save_as(session, reserved.path().stem().string());
        reserved.remove();
        return file;
    } catch (const InputError&) {
        reserved.remove();
        throw;
    }
}

/// Empty if no folder takes it.
std::string rescue(const Session& session) {
    const std::string text = encode_session(session);
    for (const fs::path& parent : spare_folders()) {
        fs::path folder;
        try {
            folder = make_private_folder(parent);
            write_atomically(folder / "run.gpuwb", text);
            return (folder / "run.gpuwb").string();
        } catch (const InputError&) {
            std::error_code ignored;
            fs::remove(folder, ignored);
        }
    }
    return {};
}

} // namespace

std::string Kept::message() const {
    if (trouble.empty()) {
        return "the session is kept in " + file;
    }
    return file.empty() ? fmt::format("{}; no temporary folder would take the session either", trouble)
                        : fmt::format("{}; the session is kept in {} instead, so move it somewhere lasting",
                                      trouble, file);
}

Kept keep_in_history(const Session& session, const std::string& name) {
    try {
        return {name.empty() ? save_under_free_name(session) : save_as(session, name)};
    } catch (const InputError& error) {
        return {rescue(session), error.what()};
    }
}

std::vector<HistoryEntry> list_history(const std::stop_token& stop) {
    std::vector<HistoryEntry> entries = recover_journals(save_as);
    std::error_code ignored;
    for (const auto& found : fs::directory_iterator(kept_runs_folder(), ignored)) {
        if (!stop.stop_requested() && found.path().extension() == ".gpuwb" &&
            found.is_regular_file(ignored)) {
            entries.push_back(look_up(found.path()));
        }
    }
    // Runs that began in the same second are numbered, and a longer number is a later one.
    std::ranges::sort(entries, std::greater{}, [](const HistoryEntry& entry) {
        return std::tuple(std::string_view(entry.started), entry.file.size(), std::string_view(entry.file));
    });
    return entries;
}

std::string history_json(const std::vector<HistoryEntry>& entries) {
    JsonWriter out;
    out("folder", kept_runs_folder().string());
    out("runs", entries);
    return out.text(true);
}

} // namespace gpuwb
