#pragma once

#include "core/model/names.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpuwb {

struct PcieLink {
    std::uint64_t generation = 0;
    std::uint64_t width = 0;

    /// In one direction, after line encoding and before packet headers; 0 for a generation that is unknown.
    [[nodiscard]] double bytes_per_second() const;
    /// "PCIe 5 x16".
    [[nodiscard]] std::string name() const;
    bool operator==(const PcieLink&) const = default;
};

/// One link on the way from a card to its root port.
struct Hop {
    std::string address; ///< Of its lower end: the card, or a switch.
    std::optional<PcieLink> now;
    std::optional<PcieLink> lower_best; ///< What each end can do.
    std::optional<PcieLink> upper_best;
    std::string upper_address;
    /// Access Control Services at its upper end send traffic between cards through the root complex. Only
    /// root can read that.
    std::optional<bool> acs_redirects;

    bool operator==(const Hop&) const = default;
};

/// What the IOMMU does with a card's addresses.
enum class Iommu { off, passthrough, translating };
constexpr auto names(Iommu /*tag*/) {
    return std::to_array<std::string_view>({"off", "passthrough", "translating"});
}

/// Where a card sits. A virtual machine mostly hides it, and then there are no hops.
struct CardPath {
    std::vector<Hop> hops; ///< From the card up; between two of them is a switch.
    std::optional<std::uint64_t> numa_node;
    std::optional<std::uint64_t> thread_numa_node; ///< Where the timing thread ran.
    std::optional<Iommu> iommu;

    bool operator==(const CardPath&) const = default;
};

/// A sentence or two, with no full stop at the end.
std::string describe(const CardPath& path);

} // namespace gpuwb
