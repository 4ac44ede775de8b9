#pragma once

#include "backends/api/aggregation.hpp"

namespace gpuwb {

/// The baseline that needs no device: one thread and one hash table. It gives the host's time as `device_s`.
std::unique_ptr<Workload> make_host_aggregation(const AggregationSpec& spec);

} // namespace gpuwb
