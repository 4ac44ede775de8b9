#pragma once

#include "core/model/session.hpp"
#include "core/storage/json.hpp"

// The model's JSON form, shared by the session file and the worker's protocol. These names are the file
// format: resources/session.schema.json describes them, and a member added later must be optional.
namespace gpuwb {

/// Checks a result that was read, and derives its summaries. Throws JsonError.
void complete(Result& result);

template <class Io>
void fields(Io& io, Span& span) {
    io("begin_s", span.begin_s);
    io("end_s", span.end_s);
}

template <class Io>
void fields(Io& io, DeviceInfo& device) {
    io("id", device.id);
    io("name", device.name);
    io("kind", device.kind);
    io("card", device.card);
    io("api", device.api);
    io("driver", device.driver);
    io("uuid", device.uuid);
    io("pci_address", device.pci_address);
    io("compute_units", device.compute_units);
    io("memory_bytes", device.memory_bytes);
    io("max_buffer_bytes", device.max_buffer_bytes);
    io("shares_host_memory", device.shares_host_memory);
    io("cache_bytes", device.cache_bytes);
    io("memory_limit_bytes_per_second", device.memory_limit_bytes_per_second);
}

template <class Io>
void fields(Io& io, Problem& problem) {
    io("backend", problem.backend);
    io("reason", problem.reason);
    io("remedy", problem.remedy);
}

template <class Io>
void fields(Io& io, Inventory& inventory) {
    io("devices", inventory.devices);
    io("problems", inventory.problems);
}

template <class Io>
void fields(Io& io, HostInfo& host) {
    io("name", host.name);
    io("system", host.system);
    io("cpu", host.cpu);
}

template <class Io>
void fields(Io& io, Request& request) {
    io("tests", request.tests);
    io("devices", request.devices);
    io("preset", request.preset);
    io("settings", request.settings);
}

template <class Io>
void fields(Io& io, Point& point) {
    io("test", point.test);
    io("device", point.device);
    io("params", point.params);
}

template <class Io>
void fields(Io& io, Metric& metric) {
    io("id", metric.id);
    io("unit", metric.unit);
    io("invalid", metric.invalid);
    io("samples", metric.samples);
}

template <class Io>
void fields(Io& io, Measurement& measurement) {
    io("method", measurement.method);
    fields(io, measurement.span);
    io("repeats", measurement.repeats);
    io("settled", measurement.settled);
    io("metrics", measurement.metrics);
}

template <class Io>
void fields(Io& io, Result& result) {
    fields(io, result.point);
    io("status", result.status);
    io("reason", result.reason);
    io("measurement", result.measurement);
    if constexpr (!std::is_same_v<Io, JsonWriter>) {
        complete(result);
    }
}

template <class Io>
void fields(Io& io, ProgramLoad& program) {
    io("name", program.name);
    io("cores", program.cores);
}

template <class Io>
void fields(Io& io, HostSample& sample) {
    fields(io, sample.span);
    io("cores", sample.cores);
    io("other_cores", sample.other_cores);
    io("run_queue_share", sample.run_queue_share);
    io("programs", sample.programs);
}

template <class Io>
void fields(Io& io, GpuSample& sample) {
    fields(io, sample.span);
    io("card", sample.card);
    io("core_clock_mhz", sample.core_clock_mhz);
    io("max_core_clock_mhz", sample.max_core_clock_mhz);
    io("power_w", sample.power_w);
    io("power_limit_w", sample.power_limit_w);
    io("temperature_c", sample.temperature_c);
    io("power_capped", sample.power_capped);
    io("link_generation", sample.link_generation);
    io("link_width", sample.link_width);
}

template <class Io>
void fields(Io& io, SensorGap& gap) {
    io("source", gap.source);
    io("reason", gap.reason);
}

template <class Io>
void fields(Io& io, Telemetry& telemetry) {
    io("host", telemetry.host);
    io("gpu", telemetry.gpu);
    io("gaps", telemetry.gaps);
}

template <class Io>
void fields(Io& io, Session& session) {
    io("product_version", session.product_version);
    io("started", session.started);
    io("duration_s", session.duration_s);
    io("request", session.request);
    io("host", session.host);
    io("devices", session.devices);
    io("problems", session.problems);
    io("results", session.results);
    io("telemetry", session.telemetry);
}

} // namespace gpuwb
