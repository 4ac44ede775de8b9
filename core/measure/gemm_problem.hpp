#pragma once

#include "core/measure/elements.hpp"
#include "core/measure/inputs.hpp"

namespace gpuwb {

enum class Fill {
    random, ///< Uniform in -1..1, or in -127..127 for int8.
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

} // namespace gpuwb
