#include "core/storage/session_file.hpp"

#include "core/model/errors.hpp"
#include "core/model/text.hpp"
#include "core/storage/fields.hpp"
#include "core/system/files.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

constexpr std::string_view format_name = "gpuwb";
constexpr std::size_t most_watched_cards = 128;

/// The rules and the plots look samples up by time.
template <class Sample>
void expect_time_order(const std::vector<Sample>& samples, const char* path, std::size_t most_sharing = 1) {
    Span last;
    std::size_t sharing = 0;
    for (const Sample& sample : samples) {
        sharing = sample.span == last && last.length_s() > 0 ? sharing + 1 : 1;
        if ((sharing == 1 && sample.span.begin_s < last.end_s) || sharing > most_sharing ||
            sample.span.length_s() < 0) {
            throw JsonError("should be in order of time", path);
        }
        last = sample.span;
    }
}

std::filesystem::path save_under_new_name(const Session& session, const std::filesystem::path& folder) {
    std::string stem = session.started;
    std::erase(stem, ':');
    std::error_code ignored; // saving reports it
    std::filesystem::create_directories(folder, ignored);
    std::filesystem::path file = folder / (stem + ".gpuwb");
    for (int number = 2; std::filesystem::exists(file, ignored); ++number) {
        file = folder / fmt::format("{}-{}.gpuwb", stem, number);
    }
    save_session(session, file);
    return file;
}

} // namespace

std::string encode_session(const Session& session) {
    JsonWriter out;
    out("format", std::string(format_name));
    out("version", session_format_version);
    out.write(session);
    return out.text() + "\n";
}

Session decode_session(std::string_view text, const std::string& name) {
    if (trim(text).empty()) {
        throw InputError(fmt::format("{} is empty, not a session", name));
    }
    try {
        const JsonReader in = JsonReader::parse(text);
        std::optional<std::string> format;
        in("format", format);
        if (format != format_name) {
            throw InputError(
                fmt::format(R"({} is JSON but not a session: it lacks "format": "gpuwb". Sessions come from )"
                            "gpuwb run -o FILE or the window's Save",
                            name));
        }
        std::uint64_t version = 0;
        in("version", version);
        if (version != session_format_version) {
            throw InputError(fmt::format("{} has format version {}, and this release reads version {}{}",
                                         name, version, session_format_version,
                                         version > session_format_version ? "; update GPU Workbench" : ""));
        }
        Session session;
        in.read(session);
        expect_time_order(session.telemetry.host, "/telemetry/host");
        expect_time_order(session.telemetry.gpu, "/telemetry/gpu",
                          session.watch ? session.devices.size() : 1);
        expect_time_order(session.telemetry.baselines, "/telemetry/baselines");
        if (session.watch && session.devices.size() > most_watched_cards) {
            throw JsonError(fmt::format("should have at most {} in a watch", most_watched_cards), "/devices");
        }
        return session;
    } catch (const JsonError& error) {
        throw InputError(fmt::format("{} is damaged or not a session: {}", name, error.what()));
    }
}

Session load_session(const std::filesystem::path& file) {
    return decode_session(read_file(file, largest_session_bytes), file.string());
}

void save_session(const Session& session, const std::filesystem::path& file) {
    write_atomically(file, encode_session(session));
}

std::filesystem::path kept_runs_folder() {
    return user_data_folder() / "runs";
}

std::filesystem::path keep_session(const Session& session) {
    try {
        return save_under_new_name(session, kept_runs_folder());
    } catch (const InputError&) {
        return save_under_new_name(session, std::filesystem::temp_directory_path());
    }
}

} // namespace gpuwb
