#include "core/telemetry/linux/pci_links.hpp"

#include "core/model/text.hpp"
#include "core/telemetry/host_info.hpp"
#include "core/telemetry/linux/proc_files.hpp"

#include <algorithm>
#include <array>

#include <sched.h>

namespace gpuwb {
namespace {

/// `speed` starts with gigatransfers a second: "2.5GT/s", "16.0 GT/s PCIe".
std::optional<PcieLink> link_of(std::string_view speed, std::optional<std::uint64_t> width) {
    constexpr auto whole_rates = std::to_array<std::uint64_t>({2, 5, 8, 16, 32, 64});
    const auto* const rate = std::ranges::find(whole_rates, proc::to_number(speed).value_or(0));
    if (rate == whole_rates.end() || !width || *width == 0 || *width > 32) {
        return std::nullopt;
    }
    return PcieLink{static_cast<std::uint64_t>(rate - whole_rates.begin()) + 1, *width};
}

std::optional<PcieLink> current_link(const std::filesystem::path& device) {
    return link_of(proc::read_text(device / "current_link_speed"),
                   proc::read_number(device / "current_link_width"));
}

/// amdgpu's levels read "1: 8.0GT/s, x8 619Mhz *". Several may be starred, and then they must agree.
std::optional<PcieLink> starred_link(const std::filesystem::path& device) {
    std::optional<PcieLink> found;
    for (const std::string& line : split(proc::read_text(device / "pp_dpm_pcie"), '\n')) {
        const auto speed = line.find(':');
        const auto width = line.find(", x");
        if (!line.ends_with('*') || speed == std::string::npos || width == std::string::npos) {
            continue;
        }
        const auto link = link_of(line.substr(speed + 1), proc::to_number(line.substr(width + 3)));
        if (found && link != found) {
            return std::nullopt;
        }
        found = link;
    }
    return found;
}

std::optional<PcieLink> best_link(const std::filesystem::path& device) {
    return link_of(proc::read_text(device / "max_link_speed"), proc::read_number(device / "max_link_width"));
}

/// Nothing for a folder that is no PCI device.
std::optional<std::string> vendor_of(const std::filesystem::path& folder) {
    return proc::read_word(folder / "vendor");
}

/// The part of a card that sits in the slot. AMD's and Intel's switch is two bridges of the GPU's maker.
std::filesystem::path slot_end_of(const std::filesystem::path& gpu) {
    const std::filesystem::path upstream = gpu.parent_path().parent_path();
    const auto maker = vendor_of(gpu);
    const bool has_switch = (maker == "0x1002" || maker == "0x8086") &&
                            vendor_of(gpu.parent_path()) == maker && vendor_of(upstream) == maker &&
                            vendor_of(upstream.parent_path());
    return has_switch ? upstream : gpu;
}

/// Whether a port's Access Control Services redirect requests or completions. Users other than root get only
/// the first 64 bytes of the configuration space.
std::optional<bool> acs_redirects(const std::filesystem::path& port) {
    constexpr std::size_t first_capability = 0x100;
    constexpr unsigned acs_id = 0x000d;
    constexpr unsigned redirect_bits = 0b1100;
    const std::string config = proc::read_text(port / "config");
    if (config.size() < 4096) {
        return std::nullopt;
    }
    const auto word_at = [&](std::size_t at) {
        return static_cast<unsigned>(static_cast<unsigned char>(config[at])) |
               static_cast<unsigned>(static_cast<unsigned char>(config[at + 1])) << 8U;
    };
    std::size_t at = first_capability;
    for (int left = 512; left > 0 && at >= first_capability && at + 8 <= config.size(); --left) {
        if (word_at(at) == acs_id) {
            return (word_at(at + 6) & redirect_bits) != 0;
        }
        at = word_at(at + 2) >> 4U;
    }
    return false;
}

Iommu iommu_of(const std::filesystem::path& device) {
    std::error_code absent;
    return !std::filesystem::exists(device / "iommu_group", absent)     ? Iommu::off
           : proc::read_word(device / "iommu_group/type") == "identity" ? Iommu::passthrough
                                                                        : Iommu::translating;
}

} // namespace

std::optional<PcieLink> read_slot_link(const std::filesystem::path& device, std::string_view driver) {
    std::error_code error;
    const std::filesystem::path gpu = std::filesystem::canonical(device, error);
    const bool may_have_switch = driver == "amdgpu" || driver == "i915" || driver == "xe";
    // With no bridge above, it is part of the processor, or this is a copy of sysfs that lacks them.
    return may_have_switch && !vendor_of(gpu.parent_path()) ? starred_link(gpu)
                                                            : current_link(slot_end_of(gpu));
}

std::optional<std::uint64_t> read_card_link_width(const std::filesystem::path& device) {
    std::error_code error;
    const std::filesystem::path gpu = std::filesystem::canonical(device, error);
    // A virtual machine shows the GPU without the switch on its card.
    if (error || (vendor_of(gpu) != "0x10de" && !vendor_of(gpu.parent_path()))) {
        return std::nullopt;
    }
    const auto link = best_link(slot_end_of(gpu));
    return link ? std::optional(link->width) : std::nullopt;
}

CardPath read_card_path(const std::filesystem::path& root, const std::string& pci_address) {
    std::error_code error;
    const std::filesystem::path gpu =
        std::filesystem::canonical(root / "sys/bus/pci/devices" / pci_address, error);
    if (error) {
        return {};
    }
    CardPath path{.numa_node = proc::read_number(gpu / "numa_node")}; // -1 for none reads as unknown
    if (unsigned node = 0; getcpu(nullptr, &node) == 0) {
        path.thread_numa_node = node;
    }
    // Ends alternate: the card, a switch's lower port, its upper port, and at last the root port.
    for (auto lower = slot_end_of(gpu); vendor_of(lower) && vendor_of(lower.parent_path());
         lower = lower.parent_path().parent_path()) {
        path.hops.push_back({lower.filename(), current_link(lower), best_link(lower),
                             best_link(lower.parent_path()), lower.parent_path().filename(),
                             acs_redirects(lower.parent_path())});
    }
    if (!path.hops.empty()) { // a virtual machine cannot see its host's
        path.iommu = iommu_of(gpu);
    }
    return path;
}

} // namespace gpuwb
