#include "core/reports/drawing_job.hpp"

#include "core/model/errors.hpp"
#include "core/storage/json.hpp"
#include "core/storage/session_file.hpp"

#include <fmt/core.h>

#include <istream>

namespace gpuwb {

template <class Io>
void fields(Io& io, ChosenSide& side) {
    io("source", side.source);
    io("device", side.device);
}

std::string encode_drawing_job(const Export& job) {
    std::vector<std::string> session_names;
    std::string sessions;
    for (const NamedSession& named : job.sessions) {
        session_names.push_back(named.name);
        sessions += encode_session(*named.session);
    }
    JsonWriter out;
    out("release", product_version());
    out("names", session_names);
    out("chosen", job.chosen);
    out("title", job.title);
    out("notes", job.notes);
    return out.text() + "\n" + sessions;
}

Export read_drawing_job(std::istream& input) {
    Export job;
    std::string line;
    std::string release;
    std::vector<std::string> session_names;
    try {
        std::getline(input, line);
        const JsonReader in = JsonReader::parse(line);
        in("release", release);
        if (release != product_version()) {
            throw InputError(fmt::format("{} is of release {}, and what started it of {}; install both anew",
                                         drawing_program, product_version(), release));
        }
        in("names", session_names);
        in("chosen", job.chosen);
        in("title", job.title);
        in("notes", job.notes);
    } catch (const JsonError& error) {
        throw InputError(fmt::format("standard input holds no job: {}", error.what()));
    }
    for (const std::string& name : session_names) {
        line.clear();
        std::getline(input, line);
        job.sessions.push_back({std::make_shared<const Session>(decode_session(line, "the session")), name});
    }
    return job;
}

} // namespace gpuwb
