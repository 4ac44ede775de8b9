#include "core/measure/elements.hpp"

#include "core/measure/inputs.hpp"

#include <bit>
#include <limits>

namespace gpuwb {
namespace {

std::uint8_t to_e4m3(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = bits & 0x7fffffff;
    constexpr std::uint32_t rebias = (127 - 7) << 23;
    return static_cast<std::uint8_t>((bits >> 31 << 7) |
                                     (magnitude < rebias + (1 << 23) ? 0 : (magnitude - rebias) >> 20));
}

float from_e4m3(std::uint8_t bits) {
    if ((bits & 0x7f) == 0x7f) {
        return std::numeric_limits<float>::quiet_NaN();
    }
    return std::bit_cast<float>((static_cast<std::uint32_t>(bits >> 7) << 31) | (bits & 0x7fU) << 20) *
           0x1p120F;
}

} // namespace

void store_element(ElementType type, float value, std::span<std::byte> bytes, std::uint64_t index) {
    const auto put = [&](auto encoded) {
        std::memcpy(&bytes[index * sizeof encoded], &encoded, sizeof encoded);
    };
    const auto bits = std::bit_cast<std::uint32_t>(value);
    switch (type) {
    case ElementType::fp16:
        return put(to_half(value));
    case ElementType::fp32:
        return put(value);
    case ElementType::bf16:
        return put(static_cast<std::uint16_t>(bits >> 16));
    case ElementType::tf32: // with the ten bits that the card uses, so that it has nothing to round
        return put(bits & 0xffffe000);
    case ElementType::fp64:
        return put(double{value});
    case ElementType::fp8:
        return put(to_e4m3(value));
    case ElementType::int8:
        return put(static_cast<std::int8_t>(value));
    }
}

double load_element(ElementType type, std::span<const std::byte> bytes, std::uint64_t index) {
    switch (type) {
    case ElementType::fp16:
        return from_half(element<std::uint16_t>(bytes, index));
    case ElementType::bf16:
        return std::bit_cast<float>(std::uint32_t{element<std::uint16_t>(bytes, index)} << 16);
    case ElementType::fp64:
        return element<double>(bytes, index);
    case ElementType::fp8:
        return from_e4m3(element<std::uint8_t>(bytes, index));
    case ElementType::int8:
        return element<std::int8_t>(bytes, index);
    default:
        return element<float>(bytes, index);
    }
}

double load_output(ElementType type, std::span<const std::byte> bytes, std::uint64_t index) {
    return type == ElementType::int8
               ? element<std::int32_t>(bytes, index)
               : load_element(type == ElementType::fp8 ? ElementType::bf16 : type, bytes, index);
}

std::uint16_t to_half(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = bits & 0x7fffffff;
    constexpr std::uint32_t rebias = (127 - 15) << 23;
    const std::uint32_t rest = magnitude < rebias + (1 << 23) ? 0 : (magnitude - rebias) >> 13;
    return static_cast<std::uint16_t>((bits >> 31 << 15) | rest);
}

float from_half(std::uint16_t bits) {
    const std::uint32_t sign = static_cast<std::uint32_t>(bits >> 15) << 31;
    const std::uint32_t shifted = (bits & 0x7fffU) << 13;
    if ((bits & 0x7c00) == 0x7c00) {
        return std::bit_cast<float>(sign | 0x7f800000 | shifted);
    }
    return std::bit_cast<float>(sign | shifted) * 0x1p112F;
}

} // namespace gpuwb
