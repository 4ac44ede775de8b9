#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace gpuwb {

struct PcieLink {
    std::uint64_t generation = 0;
    std::uint64_t width = 0;

    bool operator==(const PcieLink&) const = default;
};

/// The link between a card and its slot, from the GPU's folder in sysfs. Recent Radeons and Arc cards have a
/// switch on board, so the GPU's own link is an inner one; nothing is given if that cannot be ruled out.
std::optional<PcieLink> read_slot_link(const std::filesystem::path& device, std::string_view driver);

} // namespace gpuwb
