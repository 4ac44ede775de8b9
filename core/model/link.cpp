#include "core/model/link.hpp"

#include <fmt/core.h>

#include <array>

namespace gpuwb {

double PcieLink::bytes_per_second() const {
    // Per lane: 8b/10b in generations 1 and 2, 128b/130b up to 5, and 242 bytes of each 256-byte flit in 6.
    constexpr auto lanes = std::to_array<double>(
        {0, 2.5e9 / 10, 5e9 / 10, 8e9 * 16 / 130, 16e9 * 16 / 130, 32e9 * 16 / 130, 64e9 / 8 * 242 / 256});
    return generation < lanes.size() ? lanes.at(generation) * static_cast<double>(width) : 0;
}

std::string PcieLink::name() const {
    return fmt::format("PCIe {} x{}", generation, width);
}

} // namespace gpuwb
