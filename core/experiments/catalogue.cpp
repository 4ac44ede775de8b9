#include "core/experiments/catalogue.hpp"

namespace gpuwb {

const std::vector<Experiment>& catalogue() {
    static const std::vector<Experiment> all{
        latency_experiment(),     bandwidth_experiment(), gemm_experiment(),
        aggregation_experiment(), power_experiment(),     interference_experiment(),
    };
    return all;
}

const Experiment* find_experiment(std::string_view id) {
    const auto found = std::ranges::find(catalogue(), id, &Experiment::id);
    return found == catalogue().end() ? nullptr : &*found;
}

} // namespace gpuwb
