#pragma once

#include "core/experiments/experiment.hpp"

// How each mode of the `latency` test is measured and verified.
namespace gpuwb {

/// Every mode but those below.
Measurement measure_launch(const Params& params, Bench& bench);
Measurement measure_batch(const Params& params, Bench& bench);
Measurement measure_cold_start(const Params& params, Bench& bench);
Measurement measure_crossover(const Params& params, Bench& bench);
Measurement measure_chase(const Params& params, Bench& bench);

} // namespace gpuwb
