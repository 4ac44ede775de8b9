#pragma once

#include "core/model/session.hpp"

// Constructed sessions. Their figures are made up for the tests.
namespace gpuwb::test {

/// cuda:0 and opencl:0, which are one 80 GiB card, and opencl:1, a CPU.
Inventory example_inventory();

/// A session with those devices and no results.
Session empty_session();

/// Adds a measured point whose one metric has this median. Points last a second each, one after the other.
void add_result(Session& session, Point point, double median, const std::string& metric = "throughput",
                Unit unit = Unit::bytes_per_second);

Measurement& measurement_of(Session& session, std::size_t result);

/// Uploads of a second each, with no telemetry.
Session three_points_on(const std::string& device);

/// Readings that raise nothing: 16 cores, and cuda:0 on a PCIe 5 x16 link.
HostSample quiet_host();
GpuSample healthy_gpu(double clock_mhz = 1980);

Point upload(const std::string& device, std::uint64_t size, const std::string& memory = "pinned");

/// Adds host samples of 0.2 s that continue the last up to `until_s`.
void add_host_samples(Session& session, double until_s, HostSample sample);
/// Adds samples of 0.05 s for cuda:0 that continue the last up to `until_s`.
void add_gpu_samples(Session& session, double until_s, GpuSample sample);
void add_gpu_samples(Session& session, double until_s, double clock_mhz, bool capped);

/// Has something in every field of the file format but the watch.
Session full_session();

} // namespace gpuwb::test
