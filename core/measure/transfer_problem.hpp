#pragma once

#include "backends/api/specs.hpp"

namespace gpuwb {

/// The bytes that cross the link or the memory bus in one operation.
std::uint64_t counted_bytes(Direction direction, std::uint64_t size);

/// Throws WrongResult.
void check_transfer(const TransferSpec& spec, std::span<const std::byte> output);

} // namespace gpuwb
