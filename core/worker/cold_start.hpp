#pragma once

#include "core/worker/protocol.hpp"

namespace gpuwb {

/// Has a new worker do a ColdJob, and gives its metrics. Throws as a workload does.
std::vector<Metric> start_cold(const std::vector<std::string>& worker_command, const DeviceInfo& device);

/// That worker's side.
Result perform_cold_start(const ColdJob& job);

} // namespace gpuwb
