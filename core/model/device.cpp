#include "core/model/device.hpp"

#include "core/model/text.hpp"
#include "core/model/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace gpuwb {
namespace {

bool same_card(const DeviceInfo& a, const DeviceInfo& b) {
    // Partitions of one card share its address and differ in UUID, so the UUID decides where both have one.
    // Only NVIDIA's drivers are known to agree with each other on it.
    const bool comparable = a.driver == b.driver || a.vendor_id.value_or(vendor::nvidia) == vendor::nvidia;
    if (a.uuid && b.uuid && (comparable || a.uuid == b.uuid)) {
        return a.uuid == b.uuid;
    }
    return a.pci_address && a.pci_address == b.pci_address;
}

std::string model_name(const DeviceInfo& device) {
    if (device.kind == DeviceKind::cpu) {
        return "CPU";
    }
    constexpr auto filler =
        std::to_array<std::string_view>({"", "nvidia", "geforce", "amd", "intel(r)", "graphics", "gpu"});
    std::vector<std::string> words;
    for (const std::string& word : split(device.name, ' ')) {
        const bool memory = word.ends_with("GB") || word.starts_with("HBM");
        if (!memory && std::ranges::count(filler, lowercase(word)) == 0) {
            words.push_back(word);
        }
    }
    return words.empty() ? device.name : join(words, " ");
}

} // namespace

bool DeviceInfo::has(Capability capability) const {
    return std::ranges::count(capabilities, capability) > 0;
}

void identify_cards(std::vector<DeviceInfo>& devices) {
    for (auto device = devices.begin(); device != devices.end(); ++device) {
        const auto first = std::find_if(devices.begin(), device,
                                        [&](const auto& other) { return same_card(*device, other); });
        if (first == device) {
            device->card = device->id;
            continue;
        }
        device->card = first->card;
        if (first->cache_bytes) {
            device->cache_bytes = first->cache_bytes;
        }
        if (first->architecture) {
            device->architecture = first->architecture;
        }
        if (first->memory_limit_bytes_per_second) {
            device->memory_limit_bytes_per_second = first->memory_limit_bytes_per_second;
        }
    }
}

const DeviceInfo* find_device(std::span<const DeviceInfo> devices, std::string_view id) {
    const auto found = std::ranges::find(devices, id, &DeviceInfo::id);
    return found == devices.end() ? nullptr : &*found;
}

std::uint64_t number_in_id(const DeviceInfo& device) {
    const std::string digits = split(device.id, ':').back();
    std::uint64_t number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return number;
}

std::uint64_t backend_index(const DeviceInfo& device) {
    return device.lone_driver ? device.lone_driver->index : number_in_id(device);
}

std::string kind_label(DeviceKind kind) {
    return kind == DeviceKind::gpu ? "GPU" : kind == DeviceKind::cpu ? "CPU" : "accelerator";
}

std::string short_label(const DeviceInfo& device, std::span<const DeviceInfo> all) {
    const std::string model = model_name(device);
    const bool has_twin = std::ranges::any_of(all, [&](const DeviceInfo& other) {
        return other.id != device.id && other.api == device.api && model_name(other) == model;
    });
    return fmt::format("{} {}", model, has_twin ? device.id : device.api);
}

std::string card_name(const DeviceInfo& device, std::span<const DeviceInfo> all) {
    const std::string model = model_name(device);
    const bool has_twin = std::ranges::any_of(all, [&](const DeviceInfo& other) {
        return other.card != device.card && model_name(other) == model;
    });
    return has_twin ? fmt::format("{} at {}", model, device.card) : model;
}

std::string card_label(const std::string& card, std::span<const DeviceInfo> all) {
    const DeviceInfo* device = find_device(all, card);
    return device != nullptr ? "the " + card_name(*device, all) : card;
}

std::string describe(const DeviceInfo& device) {
    if (device.memory_bytes == 0) { // known from its sensors only
        return fmt::format("{}, driver {}, at {}", kind_label(device.kind), device.driver,
                           device.pci_address.value_or("an unknown address"));
    }
    std::string text =
        fmt::format("{}, {}, {}, {}", kind_label(device.kind), counted(device.compute_units, "compute unit"),
                    format_quantity(static_cast<double>(device.memory_bytes), Unit::bytes), device.driver);
    if (device.card != device.id) {
        text += fmt::format("; the same card as {}", device.card);
    }
    return text;
}

std::string format_uuid(std::span<const std::byte, 16> bytes) {
    std::string text;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        const bool new_group = i == 4 || i == 6 || i == 8 || i == 10;
        text += fmt::format("{}{:02x}", new_group ? "-" : "", std::to_integer<unsigned>(bytes[i]));
    }
    return text;
}

std::string format_pci_address(unsigned domain, unsigned bus, unsigned device, unsigned function) {
    return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

} // namespace gpuwb
