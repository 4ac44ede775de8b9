#pragma once

#include <cstdint>
#include <string_view>

namespace gpuwb {

/// What one pass over `size` bytes adds to a throughput, by the name of its direction.
constexpr std::uint64_t counted_bytes(std::string_view direction, std::uint64_t size) {
    return size * (direction == "triad" ? 3 : direction == "copy" || direction == "both" ? 2 : 1);
}

} // namespace gpuwb
