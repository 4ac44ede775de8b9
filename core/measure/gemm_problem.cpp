#include "core/measure/gemm_problem.hpp"

#include "backends/api/backend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <mutex>

namespace gpuwb {
namespace {

/// A column-major matrix, read through its transposition if it has one.
struct Matrix {
    std::span<const std::byte> bytes;
    ElementType type = ElementType::fp32;
    std::uint64_t rows = 0;
    std::uint64_t columns = 0;
    bool transposed = false;
    bool is_output = false;

    [[nodiscard]] double stored(std::uint64_t index) const {
        return is_output ? load_output(type, bytes, index) : load_element(type, bytes, index);
    }
    [[nodiscard]] double at(std::uint64_t row, std::uint64_t column) const {
        return stored(transposed ? row * columns + column : column * rows + row);
    }
};

/// The relative errors that a product may have.
struct Rounding {
    double output = 0; ///< Of storing the result, and split-K's partial sums; and of sums kept in that type.
    double sums = 0;   ///< Of adding up, as a share of the terms' magnitudes. Tensor cores truncate.
};

Rounding rounding_of(const GemmShape& shape) {
    const double steps = 4 * std::sqrt(static_cast<double>(shape.k)) + 8;
    switch (shape.type) {
    case ElementType::fp16:
        return {shape.fp16_sums ? 0x1p-13 * steps : 0x1p-10, steps * 0x1p-24};
    case ElementType::bf16:
        return {0x1p-7, steps * 0x1p-24};
    case ElementType::fp8: // whose tensor cores keep about 14 bits
        return {0x1p-7, 0x1p-11};
    case ElementType::fp64:
        return {0x1p-52, steps * 0x1p-52};
    case ElementType::int8:
        return {};
    case ElementType::tf32:
        return {0x1p-23, steps * 0x1p-22};
    case ElementType::fp32:
        break;
    }
    return {0x1p-23, steps * 0x1p-24};
}

struct Product {
    Matrix a;
    Matrix b;
    Matrix c;
    Rounding rounding;
};

Product matrices_of(const GemmSpec& spec, std::span<const std::byte> c) {
    const GemmShape& shape = spec.shape;
    if (c.size() != shape.c_bytes()) {
        throw WrongResult(fmt::format("the product has {} bytes, not {}", c.size(), shape.c_bytes()));
    }
    return {{spec.a, shape.type, shape.m, shape.k, shape.transpose_a},
            {spec.b, shape.type, shape.k, shape.n, shape.transpose_b},
            {c, shape.type, shape.m, shape.n, false, true},
            rounding_of(shape)};
}

template <class Generate>
RawArray<std::byte> generate_elements(std::uint64_t count, ElementType type, std::uint64_t seed,
                                      Generate generate) {
    RawArray<std::byte> array(count * size_of(type));
    const auto bytes = array.span();
    in_parallel(count, [&](std::uint64_t begin, std::uint64_t end) {
        for (std::uint64_t i = begin; i < end; ++i) {
            store_element(type, generate(random_at(seed, i)), bytes, i);
        }
    });
    return array;
}

template <class Accept>
void check_every_element(const Matrix& c, std::string_view expected, Accept accept) {
    in_parallel(c.rows * c.columns, [&](std::uint64_t begin, std::uint64_t end) {
        for (std::uint64_t i = begin; i < end; ++i) {
            if (!accept(c.stored(i))) {
                throw WrongResult(
                    fmt::format("C[{}, {}] is {}, not {}", i % c.rows, i / c.rows, c.stored(i), expected));
            }
        }
    });
}

void check_element(const Product& product, std::uint64_t row, std::uint64_t column) {
    double sum = 0;
    double magnitude = 0;
    double squares = 0;
    for (std::uint64_t i = 0; i < product.a.columns; ++i) {
        const double term = product.a.at(row, i) * product.b.at(i, column);
        sum += term;
        magnitude += std::abs(term);
        squares += term * term;
    }
    const double smallest_step = product.c.type == ElementType::fp16 ? 0x1p-24 : 0;
    const double bound = product.rounding.output * (std::abs(sum) + 4 * std::sqrt(squares)) +
                         product.rounding.sums * magnitude + smallest_step;
    const double found = product.c.at(row, column);
    if (std::abs(found - sum) > bound) {
        throw WrongResult(
            fmt::format("C[{}, {}] is {:.7g}, not {:.7g} ± {:.2g}", row, column, found, sum, bound));
    }
}

/// matrix * x modulo 2^64, reading the matrix in the order in which it is stored.
std::vector<std::uint64_t> multiply(const Matrix& matrix, const std::vector<std::uint64_t>& x) {
    const std::uint64_t lines = matrix.transposed ? matrix.rows : matrix.columns;
    const std::uint64_t length = matrix.transposed ? matrix.columns : matrix.rows;
    std::vector<std::uint64_t> total(matrix.rows);
    std::mutex total_mutex;
    const auto add_lines = [&](std::uint64_t begin, std::uint64_t end) {
        std::vector<std::uint64_t> part(matrix.rows);
        for (std::uint64_t line = begin; line < end; ++line) {
            for (std::uint64_t i = 0; i < length; ++i) {
                const auto value =
                    static_cast<std::uint64_t>(static_cast<std::int64_t>(matrix.stored(line * length + i)));
                part[matrix.transposed ? line : i] += value * x[matrix.transposed ? i : line];
            }
        }
        const std::scoped_lock lock(total_mutex);
        std::ranges::transform(total, part, total.begin(), std::plus{});
    };
    in_parallel(lines, add_lines, length);
    return total;
}

} // namespace

GemmOperands make_operands(const GemmShape& shape, Fill fill) {
    const auto both = [&](auto for_a, auto for_b) -> GemmOperands {
        return {generate_elements(shape.m * shape.k, shape.type, 1, for_a),
                generate_elements(shape.k * shape.n, shape.type, 2, for_b)};
    };
    if (fill == Fill::zeros) {
        const auto zero = [](std::uint64_t) { return 0.0F; };
        return both(zero, zero);
    }
    if (fill == Fill::random) {
        const auto uniform = [scale = shape.type == ElementType::int8 ? 127 * 0x1p-31F
                                                                      : 0x1p-31F](std::uint64_t bits) {
            return static_cast<float>(static_cast<std::int32_t>(bits)) * scale;
        };
        return both(uniform, uniform);
    }
    // A sum's deviation is density * sqrt(k). fp16 holds whole numbers up to 2048, and bf16 up to 256.
    const bool to_bf16 = shape.type == ElementType::bf16 || shape.type == ElementType::fp8;
    const double density = std::min(1.0, (to_bf16 ? 16 : 64) / std::sqrt(static_cast<double>(shape.k)));
    const auto threshold = static_cast<std::uint64_t>(density * 0x1p32);
    const auto sparse = [threshold](int magnitude) {
        return [threshold, magnitude](std::uint64_t bits) {
            const int sign = 1 - 2 * static_cast<int>(bits & 1);
            return static_cast<float>(sign * magnitude * static_cast<int>(bits >> 32 < threshold));
        };
    };
    // 4097 needs 13 bits, so fp32 that is quietly done in TF32 or fp16 cannot be exact.
    return both(sparse(shape.type == ElementType::fp32 ? 4097 : 1), sparse(1));
}

void check_rounded_product(const GemmSpec& spec, std::span<const std::byte> c) {
    const Product product = matrices_of(spec, c);
    const GemmShape& shape = spec.shape;
    check_every_element(product.c, "a number", [](double value) { return std::isfinite(value); });
    check_element(product, shape.m - 1, shape.n - 1);
    const auto check_some = [&](std::uint64_t begin, std::uint64_t end) {
        for (std::uint64_t i = begin; i < end; ++i) {
            check_element(product, random_at(3, i) % shape.m, random_at(4, i) % shape.n);
        }
    };
    constexpr std::uint64_t steps_per_term = 16; // a row is read across the columns, and so misses the cache
    in_parallel(255, check_some, steps_per_term * shape.k);
}

void check_exact_product(const GemmSpec& spec, std::span<const std::byte> c) {
    const Product product = matrices_of(spec, c);
    check_every_element(product.c, "a small whole number", [](double value) {
        return std::abs(value) <= 0x1p24 && value == static_cast<std::int32_t>(value);
    });
    std::vector<std::uint64_t> x(spec.shape.n);
    for (std::uint64_t i = 0; i < x.size(); ++i) {
        x[i] = random_at(5, i) | 1;
    }
    const auto found = multiply(product.c, x);
    const auto expected = multiply(product.a, multiply(product.b, x));
    if (const auto wrong = std::ranges::mismatch(found, expected).in1; wrong != found.end()) {
        throw WrongResult(
            fmt::format("row {} of a product of small integers is not exact", wrong - found.begin()));
    }
}

} // namespace gpuwb
