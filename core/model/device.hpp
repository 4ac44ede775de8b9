#pragma once

#include "core/model/cause.hpp"
#include "core/model/link.hpp"

#include <cstdint>
#include <span>

namespace gpuwb {

enum class DeviceKind { gpu, cpu, accelerator };
constexpr auto names(DeviceKind /*tag*/) {
    return std::to_array<std::string_view>({"gpu", "cpu", "accelerator"});
}

/// What only some devices, through some APIs, can do. Plans and rules ask for these, and never for an API.
enum class Capability {
    graphs,                ///< A recorded series of launches can be started with one call.
    flush,                 ///< Queued work may be held back until the queue is flushed.
    queue_stamps,          ///< The driver records when a launch was queued and when it was submitted.
    pinned_allocation,     ///< Pinned host memory is allocated as such, and not by mapping a buffer.
    gemm_library,          ///< Products run in the vendor's tuned library, which has every element type.
    sort_library,          ///< A library sorts pairs on the device.
    portable_gemm_library, ///< fp32 products can also run in CLBlast.
    watchdog ///< The system may reset the device, and freeze a desktop, if a launch takes seconds.
};
constexpr auto names(Capability /*tag*/) {
    return std::to_array<std::string_view>({"graphs", "flush", "queue-stamps", "pinned-allocation",
                                            "gemm-library", "sort-library", "portable-gemm-library",
                                            "watchdog"});
}

/// To follow "a device with".
constexpr std::string_view label_of(Capability capability) {
    return std::to_array<std::string_view>({"graphs of launches", "queues that can be flushed",
                                            "time stamps for each stage of a launch", "pinned allocations",
                                            "the vendor's library for matrix products",
                                            "a library for sorting", "CLBlast", "a time limit on launches"})
        .at(static_cast<std::size_t>(capability));
}

/// The makers' ids on the PCI bus.
namespace vendor {
constexpr std::uint64_t amd = 0x1002;
constexpr std::uint64_t nvidia = 0x10de;
constexpr std::uint64_t intel = 0x8086;
} // namespace vendor

/// Where to find a device whose driver must be loaded without the API's other drivers.
struct LoneDriver {
    std::string library;
    std::uint64_t index = 0; ///< Among that driver's devices.

    bool operator==(const LoneDriver&) const = default;
};

/// One piece of hardware as one API sees it.
struct DeviceInfo {
    std::string id;   ///< The plugin's name, a colon and an index.
    std::string card; ///< The id of the first device that is the same hardware.
    std::string name;
    DeviceKind kind = DeviceKind::gpu;
    std::string api; ///< Its name, for display.
    std::string driver;
    std::optional<std::string> uuid;        ///< Lower-case 8-4-4-4-12.
    std::optional<std::string> pci_address; ///< "0000:3b:00.0". A backend may leave out the domain.
    std::uint64_t compute_units = 0;
    std::uint64_t memory_bytes = 0;
    std::uint64_t max_buffer_bytes = 0;
    bool shares_host_memory = false;
    std::optional<std::uint64_t> cache_bytes;            ///< The last level.
    std::optional<double> memory_limit_bytes_per_second; ///< From the memory's clock and bus width.
    std::optional<std::string> architecture;             ///< "sm_90", "gfx1100" or "intel_12".
    std::vector<Capability> capabilities;
    std::optional<std::uint64_t> vendor_id;
    std::optional<std::uint64_t> pci_device_id;
    std::optional<double> max_clock_mhz; ///< Of the cores, as the API states it.
    std::optional<LoneDriver> lone_driver;
    CardPath path; ///< Read at rest, and so without the links' present speeds.

    [[nodiscard]] bool has(Capability capability) const;
    bool operator==(const DeviceInfo&) const = default;
};

/// Why a backend offers fewer devices than the user may expect.
struct Problem {
    std::string backend;
    std::string reason;
    std::string remedy;
    std::optional<Cause> cause;
    std::optional<std::string> pci_address; ///< If it is about one card.

    bool operator==(const Problem&) const = default;
};

struct Inventory {
    std::vector<DeviceInfo> devices;
    std::vector<Problem> problems;
};

/// Sets each device's `card`, by UUID or else by PCI address, never by index or name. What one API knows
/// about a card's cache, memory bus and architecture is passed on to the others.
void identify_cards(std::vector<DeviceInfo>& devices);

const DeviceInfo* find_device(std::span<const DeviceInfo> devices, std::string_view id);

/// The number in a device's id.
std::uint64_t number_in_id(const DeviceInfo& device);
/// Its position in its backend's list, when that is loaded for it.
std::uint64_t backend_index(const DeviceInfo& device);

/// "GPU", "CPU" or "accelerator".
std::string kind_label(DeviceKind kind);

/// The name for a legend: the model and the API. Twins among `all` get their id as well.
std::string short_label(const DeviceInfo& device, std::span<const DeviceInfo> all);

/// The hardware whatever the API: "H100", with its id among twins.
std::string card_name(const DeviceInfo& device, std::span<const DeviceInfo> all);

/// The same for a sentence: "the H100".
std::string card_label(const std::string& card, std::span<const DeviceInfo> all);

/// "GPU, 132 compute units, 79.2 GiB, driver 580.1", and any other device that is the same card.
std::string describe(const DeviceInfo& device);

std::string format_uuid(std::span<const std::byte, 16> bytes);
std::string format_pci_address(unsigned domain, unsigned bus, unsigned device, unsigned function);

} // namespace gpuwb
