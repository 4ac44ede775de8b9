#pragma once

#include "backends/api/specs.hpp"
#include "core/model/device.hpp"

namespace gpuwb {

/// How often one launch must read `size` bytes for its time to be the memory's, and not the launch's.
std::uint32_t read_passes(const DeviceInfo& device, std::uint64_t size);

/// Throws WrongResult.
void check_transfer(const TransferSpec& spec, std::span<const std::byte> output);

} // namespace gpuwb
