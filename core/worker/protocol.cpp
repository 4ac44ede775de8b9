#include "core/worker/protocol.hpp"

#include "core/storage/fields.hpp"

namespace gpuwb {

template <class Io>
void fields(Io& io, ListJob& job) {
    io("skip", job.skip);
}

template <class Io>
void fields(Io& io, RunJob& job) {
    io("device", job.device);
    io("preset", job.preset);
    io("clock_s", job.clock_s);
    io("points", job.points);
    io("sensors_off", job.sensors_off);
}

template <class Io>
void fields(Io& io, MonitorJob& job) {
    io("root", job.root);
    io("for_subject", job.for_subject);
    io("clock_s", job.clock_s);
}

template <class Io>
void fields(Io& io, LoadJob& job) {
    io("kind", job.kind);
    io("device", job.device);
}

template <class Io>
void fields(Io& io, ColdJob& job) {
    io("device", job.device);
}

template <class Io>
void fields(Io& io, Refusal& refusal) {
    io("reason", refusal.reason);
}

template <class Io>
void fields(Io& io, Hello& hello) {
    io("version", hello.version);
    io("host", hello.host);
}

template <class Io>
void fields(Io& io, Loading& loading) {
    io("backend", loading.backend);
}

template <class Io>
void fields(Io& /*io*/, Alive& /*alive*/) {}

template <class Io>
void fields(Io& /*io*/, Done& /*done*/) {}

namespace {

// A line is an object with one member, named for its kind. These follow the variants' order.
template <class Variant>
using Kinds = std::array<std::string_view, std::variant_size_v<Variant>>;
constexpr Kinds<Job> job_kinds{"list", "run", "monitor", "load", "cold"};
constexpr Kinds<Message> message_kinds{"hello", "loading", "inventory", "alive",   "result", "host",
                                       "gpu",   "gap",     "baseline",  "refusal", "done"};

template <class Variant>
std::string encode_as(const Variant& value, const Kinds<Variant>& kinds) {
    JsonWriter out;
    std::visit([&](const auto& content) { out.object(kinds.at(value.index())).write(content); }, value);
    return out.text() + "\n";
}

template <class Variant, std::size_t Index = 0>
Variant decode_as(const JsonReader& in, const Kinds<Variant>& kinds) {
    if constexpr (Index == std::variant_size_v<Variant>) {
        throw JsonError("it is of no known kind");
    } else {
        if (!in.has(kinds[Index])) {
            return decode_as<Variant, Index + 1>(in, kinds);
        }
        std::variant_alternative_t<Index, Variant> content;
        in(kinds[Index], content);
        return content;
    }
}

} // namespace

std::string encode(const Job& job) {
    return encode_as(job, job_kinds);
}

std::string encode(const Message& message) {
    return encode_as(message, message_kinds);
}

Job decode_job(std::string_view line) {
    return decode_as<Job>(JsonReader::parse(line), job_kinds);
}

Message decode_message(std::string_view line) {
    return decode_as<Message>(JsonReader::parse(line), message_kinds);
}

} // namespace gpuwb
