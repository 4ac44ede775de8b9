#include "core/measure/statistics.hpp"

#include <cmath>

namespace gpuwb {
namespace {

double quantile(const std::vector<double>& sorted, double share) {
    const double position = share * static_cast<double>(sorted.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    const auto above = std::min(below + 1, sorted.size() - 1);
    return std::lerp(sorted[below], sorted[above], position - static_cast<double>(below));
}

/// How many samples at each end lie outside the interval: the largest k with P(Binomial(n, 1/2) <= k)
/// <= 2.5%.
std::size_t samples_outside(std::size_t count) {
    const auto n = static_cast<double>(count);
    double log_probability = -n * std::log(2.0); // kept as a logarithm: 2^-n underflows
    double tail = std::exp(log_probability);
    std::size_t k = 0;
    for (; k + 1 < count; ++k) {
        log_probability += std::log((n - static_cast<double>(k)) / static_cast<double>(k + 1));
        tail += std::exp(log_probability);
        if (tail > 0.025) {
            break;
        }
    }
    return k;
}

} // namespace

Summary summarise(std::vector<double> samples) {
    std::ranges::sort(samples);
    const std::size_t outside = samples_outside(samples.size());
    return {.median = quantile(samples, 0.5),
            .low = samples.at(outside),
            .high = samples.at(samples.size() - 1 - outside),
            .p10 = quantile(samples, 0.1),
            .p90 = quantile(samples, 0.9),
            .p99 = quantile(samples, 0.99)};
}

} // namespace gpuwb
