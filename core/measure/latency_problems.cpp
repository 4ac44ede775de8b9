#include "core/measure/latency_problems.hpp"

#include <algorithm>

namespace gpuwb {

Chain::Chain(std::uint64_t bytes)
    : order_(bytes / line_bytes), words_(bytes / line_bytes * line_bytes / sizeof(std::uint32_t)) {
    const auto words = words_.span();
    in_parallel(words.size(), [&](std::uint64_t begin, std::uint64_t end) {
        std::ranges::fill(words.subspan(begin, end - begin), 0);
    });
    // Line 0 stays first.
    for (std::uint64_t i = 1; i < order_.size(); ++i) {
        order_[i] = static_cast<std::uint32_t>(i * line_bytes / sizeof(std::uint32_t));
        std::swap(order_[i], order_[1 + random_at(7, i) % i]);
    }
    for (std::uint64_t i = 0; i < order_.size(); ++i) {
        words[order_[i]] = after(i + 1);
    }
}

ChaseSpec Chain::spec(bool on_cpu) const {
    // A CPU's step can take a nanosecond and its launch vary by 50 µs, so its walks are longer.
    const std::uint32_t steps = !on_cpu ? 8191 : lines() * line_bytes <= (1U << 20) ? 524287 : 65521;
    // The lead is a whole lap of any set that a first-level cache can hold. The steps are prime, so that a
    // walk that is a sample short does not end in the same place.
    return {words_.span(), static_cast<std::uint32_t>(std::min<std::uint64_t>(lines(), 2048)), steps};
}

void scramble(std::span<const std::uint32_t> words, std::uint32_t rounds, std::span<std::uint32_t> into) {
    for (std::size_t i = 0; i < words.size(); ++i) {
        std::uint32_t word = words[i];
        for (std::uint32_t round = 0; round < rounds; ++round) {
            word = scramble_round(word);
        }
        into[i] = word;
    }
}

} // namespace gpuwb
