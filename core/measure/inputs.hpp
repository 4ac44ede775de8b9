#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <span>

namespace gpuwb {

/// An array that is not zeroed first, which for inputs of gigabytes takes as long as filling them.
template <class T>
class RawArray {
public:
    explicit RawArray(std::size_t size) : items_(std::make_unique_for_overwrite<T[]>(size)), size_(size) {}

    [[nodiscard]] std::span<T> span() { return {items_.get(), size_}; }
    [[nodiscard]] std::span<const T> span() const { return {items_.get(), size_}; }

private:
    std::unique_ptr<T[]> items_;
    std::size_t size_;
};

/// Number `index` of the stream `seed` (SplitMix64). Any thread can make any part of an input, and an input
/// is the same on every machine.
constexpr std::uint64_t random_at(std::uint64_t seed, std::uint64_t index) {
    std::uint64_t bits = (seed << 48) + (index + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

/// Element `index` of bytes that hold an array of T.
template <class T>
T element(std::span<const std::byte> bytes, std::uint64_t index) {
    T value{};
    std::memcpy(&value, &bytes[index * sizeof(T)], sizeof(T));
    return value;
}

/// Calls `work` on pieces of 0..count, on several threads if count * `cost_each` steps are worth it.
void in_parallel(std::uint64_t count, const std::function<void(std::uint64_t begin, std::uint64_t end)>& work,
                 std::uint64_t cost_each = 1);

/// Incompressible, since some memory systems compress.
RawArray<std::byte> random_bytes(std::uint64_t size);

/// The sum, modulo 2^32, of the 32-bit words; a partial last word is padded with zeros.
std::uint32_t word_sum(std::span<const std::byte> bytes);

} // namespace gpuwb
