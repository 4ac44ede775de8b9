#pragma once

#include "core/worker/outbox.hpp"

namespace gpuwb {

/// Starts the sensors, opens the device and answers the points in order, up to and with the first failure,
/// from which the driver may not recover within this process.
void perform_run(const RunJob& job, Outbox& outbox);

} // namespace gpuwb
