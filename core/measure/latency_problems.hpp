#pragma once

#include "backends/api/specs.hpp"
#include "core/measure/inputs.hpp"

#include <vector>

namespace gpuwb {

/// One ring through every line of a working set, in random order, so that no prefetcher can follow it.
class Chain {
public:
    static constexpr std::uint64_t line_bytes = 128;

    /// `bytes` are at least a line, and at most 16 GiB.
    explicit Chain(std::uint64_t bytes);

    [[nodiscard]] ChaseSpec spec(bool on_cpu) const;
    [[nodiscard]] std::uint64_t lines() const { return order_.size(); }
    /// The index that a walk from 0 reaches.
    [[nodiscard]] std::uint32_t after(std::uint64_t steps) const { return order_[steps % order_.size()]; }

private:
    std::vector<std::uint32_t> order_;
    RawArray<std::uint32_t> words_;
};

/// The plain loop that a ScrambleSpec stands against, on one thread.
void scramble(std::span<const std::uint32_t> words, std::uint32_t rounds, std::span<std::uint32_t> into);

} // namespace gpuwb
