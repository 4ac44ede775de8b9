#include "core/telemetry/drm_link.hpp"

#include "core/model/text.hpp"
#include "core/telemetry/proc_files.hpp"

#include <algorithm>
#include <array>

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

} // namespace

std::optional<PcieLink> read_slot_link(const std::filesystem::path& device, std::string_view driver) {
    std::error_code error;
    const std::filesystem::path gpu = std::filesystem::canonical(device, error);
    const std::filesystem::path above = gpu.parent_path();
    const auto vendor_of = [](const std::filesystem::path& folder) {
        return proc::read_word(folder / "vendor");
    };
    const bool may_have_switch = driver == "amdgpu" || driver == "i915" || driver == "xe";
    if (!may_have_switch) {
        return current_link(gpu);
    }
    if (!vendor_of(above)) { // part of the processor, or a copy of sysfs without its bridges
        return starred_link(gpu);
    }
    // The switch is two bridges of the GPU's maker, with the slot's port above them.
    const std::filesystem::path upstream = above.parent_path();
    const bool has_switch = vendor_of(above) == vendor_of(gpu) && vendor_of(upstream) == vendor_of(gpu) &&
                            vendor_of(upstream.parent_path());
    return current_link(has_switch ? upstream : gpu);
}

} // namespace gpuwb
