#pragma once

#include "core/views/comparison.hpp"

namespace gpuwb {

/// One property of the sides' hardware, software or circumstances.
struct Trait {
    std::string name;                ///< "Power limit".
    std::vector<std::string> values; ///< For each side; empty where it is unknown.
    bool sets_speed = false;         ///< It is a part of the hardware that some figure follows.

    /// What is unknown on one side is no difference.
    [[nodiscard]] bool differs(std::size_t a, std::size_t b) const {
        return !values[a].empty() && !values[b].empty() && values[a] != values[b];
    }
};

/// Those that are known for some side, alike or not.
std::vector<Trait> traits_of(const Comparison& comparison);

} // namespace gpuwb
