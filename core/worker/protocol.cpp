#include "core/worker/protocol.hpp"

#include "core/storage/fields.hpp"
#include "core/storage/tagged_line.hpp"

#include <fmt/core.h>

namespace gpuwb {

template <class Io>
void fields(Io& io, ListJob& job) {
    io("skip", job.skip);
    io.if_any("backend", job.backend);
    io.if_any("driver", job.driver);
}

template <class Io>
void fields(Io& io, RunJob& job) {
    io("device", job.device);
    io("preset", job.preset);
    io("epoch_s", job.epoch_s);
    io("points", job.points);
    io("sensors_off", job.sensors_off);
    io("carriers", job.carriers);
    io.if_any("past", job.past);
    io.if_any("peers", job.peers);
}

template <class Io>
void fields(Io& io, MonitorJob& job) {
    io("root", job.root);
    io("for_subject", job.for_subject);
    io("epoch_s", job.epoch_s);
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
void fields(Io& /*io*/, RelayJob& /*job*/) {}

template <class Io>
void fields(Io& io, Survey& survey) {
    io("measures", survey.measures);
    io("waits", survey.waits);
    io("deadline_s", survey.deadline_s);
    io("link_deadline_s", survey.link_deadline_s);
    io("process_space", survey.process_space);
    io("caller", survey.caller);
    io("launcher", survey.launcher);
}

template <class Io>
void fields(Io& io, Plan& plan) {
    io("preset", plan.preset);
    io("sensors_off", plan.sensors_off);
    io("elapsed_s", plan.elapsed_s);
    io("points", plan.points);
    io.if_any("past", plan.past);
    io.if_any("devices", plan.devices);
}

template <class Io>
void fields(Io& /*io*/, Stop& /*stop*/) {}

template <class Io>
void fields(Io& io, Notice& notice) {
    io("kind", notice.kind);
    io("text", notice.text);
}

template <class Io>
void fields(Io& io, Refusal& refusal) {
    io("reason", refusal.reason);
}

template <class Io>
void fields(Io& io, Hello& hello) {
    io("version", hello.version);
    io("host", hello.host);
    io("protocol", hello.protocol);
}

template <class Io>
void fields(Io& io, Retrying& retrying) {
    fields(io, retrying.point);
}

template <class Io>
void fields(Io& io, Loading& loading) {
    io("backend", loading.backend);
    io.if_any("drivers", loading.drivers);
}

template <class Io>
void fields(Io& io, StartTimes& times) {
    io("driver_start_s", times.driver_start_s);
    io("context_s", times.context_s);
    io("build_s", times.build_s);
    io("enqueue_s", times.enqueue_s);
    io("round_trip_s", times.round_trip_s);
}

template <class Io>
void fields(Io& io, NoJob& no_job) {
    io("input_ended", no_job.input_ended);
}

template <class Io>
void fields(Io& /*io*/, Alive& /*alive*/) {}

template <class Io>
void fields(Io& /*io*/, Done& /*done*/) {}

namespace {

constexpr Tags<Job> job_tags{"list", "run", "monitor", "load", "cold", "relay"};
constexpr Tags<Order> order_tags{"relay", "survey", "plan", "stop"};
constexpr Tags<Message> message_tags{"hello", "loading", "inventory",   "alive",   "result", "host",
                                     "gpu",   "gap",     "baseline",    "refusal", "done",   "notice",
                                     "ended", "card",    "start_times", "no_job",  "again",  "retrying"};

/// What the Hello of every release has.
struct Release {
    std::string version;
    std::optional<std::uint64_t> protocol;
};

template <class Io>
void fields(Io& io, Release& release) {
    io("version", release.version);
    io("protocol", release.protocol);
}

} // namespace

std::string encode(const Job& job) {
    return encode_tagged(job, job_tags);
}

std::string encode(const Order& order) {
    return encode_tagged(order, order_tags);
}

std::string encode(const Message& message) {
    return encode_tagged(message, message_tags);
}

Job decode_job(std::string_view line) {
    return decode_tagged<Job>(JsonReader::parse(line), job_tags);
}

Order decode_order(std::string_view line) {
    return decode_tagged<Order>(JsonReader::parse(line), order_tags);
}

Message decode_message(std::string_view line) {
    return decode_tagged<Message>(JsonReader::parse(line), message_tags);
}

std::optional<std::string> other_release(std::string_view line) {
    Release release;
    JsonReader::parse(line)("hello", release);
    if (release.version != product_version()) {
        return fmt::format("version {:.40}", release.version);
    }
    if (release.protocol != protocol_version) {
        return "another build of version " + release.version;
    }
    return std::nullopt;
}

std::optional<Event> event_of(Message message) {
    return std::visit(
        []<class Content>(Content& content) -> std::optional<Event> {
            if constexpr (std::is_same_v<Content, Hello>) {
                return std::move(content.host);
            } else if constexpr (std::is_constructible_v<Event, Content>) {
                return std::move(content);
            } else {
                return std::nullopt;
            }
        },
        message);
}

} // namespace gpuwb
