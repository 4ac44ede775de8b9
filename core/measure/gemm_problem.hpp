#pragma once

#include "backends/api/specs.hpp"
#include "core/measure/inputs.hpp"

namespace gpuwb {

enum class Fill {
    random, ///< Uniform in -1..1.
    zeros,
    small_integers ///< Sparse enough for every sum to be exact in the element type.
};

/// A and B as stored. Every layout reads the same elements.
struct GemmOperands {
    RawArray<std::byte> a;
    RawArray<std::byte> b;

    [[nodiscard]] GemmSpec spec(const GemmShape& shape) const { return {shape, a.span(), b.span()}; }
};
GemmOperands make_operands(const GemmShape& shape, Fill fill);

/// Every element of `c` must be finite, and 256 of them within rounding error of the product in fp64.
/// Throws WrongResult.
void check_rounded_product(const GemmSpec& spec, std::span<const std::byte> c);

/// For Fill::small_integers: every element must be exactly right. Compares C x with A (B x) for a random x
/// (Freivalds), which takes quadratic time. Throws WrongResult.
void check_exact_product(const GemmSpec& spec, std::span<const std::byte> c);

/// IEEE binary16. Encoding rounds towards zero and flushes subnormals; `value` must be in range.
std::uint16_t to_half(float value);
float from_half(std::uint16_t bits);

} // namespace gpuwb
