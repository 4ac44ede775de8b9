#pragma once

#include "backends/api/specs.hpp"

// The number formats of matrices.
namespace gpuwb {

/// Encoding rounds towards zero and flushes subnormals; `value` must be in range, and whole for int8.
void store_element(ElementType type, float value, std::span<std::byte> bytes, std::uint64_t index);

double load_element(ElementType type, std::span<const std::byte> bytes, std::uint64_t index);
/// An element of a product of that type.
double load_output(ElementType type, std::span<const std::byte> bytes, std::uint64_t index);

/// IEEE binary16, encoded as above.
std::uint16_t to_half(float value);
float from_half(std::uint16_t bits);

} // namespace gpuwb
