#pragma once

#include "core/experiments/experiment.hpp"

namespace gpuwb {

/// Every test, in the order in which they run and are shown.
const std::vector<Experiment>& catalogue();

const Experiment* find_experiment(std::string_view id);

// Each is defined in the file of its name.
Experiment latency_experiment();
Experiment bandwidth_experiment();
Experiment gemm_experiment();
Experiment aggregation_experiment();
Experiment power_experiment();
Experiment interference_experiment();

} // namespace gpuwb
