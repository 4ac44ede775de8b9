#pragma once

#include "core/model/names.hpp"

#include <cstdint>
#include <span>

// What core asks a backend to run. The memory behind a spec's spans outlives the workload made from it.
namespace gpuwb {

/// A one-thread kernel that stores a token in a buffer. Each sample launches it twice, into two buffers:
/// bare for `enqueue_s` and `round_trip_s`, and under the device's timer for `device_s`.
/// Output: both buffers' first 32-bit word, which is `first_token` plus the number of samples taken.
struct LaunchSpec {
    std::uint64_t buffer_bytes = 0;
    bool fresh_buffer = false; ///< Every launch gets a buffer that has never been used.
    std::uint32_t first_token = 0;
};

enum class Direction { upload, download, read, copy };
constexpr auto names(Direction /*tag*/) {
    return std::to_array<std::string_view>({"upload", "download", "read", "copy"});
}

constexpr bool crosses_link(Direction direction) {
    return direction == Direction::upload || direction == Direction::download;
}

enum class HostMemory { pageable, pinned };
constexpr auto names(HostMemory /*tag*/) {
    return std::to_array<std::string_view>({"pageable", "pinned"});
}

/// Moves `data`. Uploads and downloads give `round_trip_s`, the others `device_s`.
/// Output: the destination; for `read`, 32-bit words that add up to the sum of the data's 32-bit words.
struct TransferSpec {
    Direction direction = Direction::upload;
    HostMemory memory = HostMemory::pageable;
    std::span<const std::byte> data;
};

enum class ElementType { fp16, fp32 };
constexpr auto names(ElementType /*tag*/) {
    return std::to_array<std::string_view>({"fp16", "fp32"});
}

constexpr std::uint64_t size_of(ElementType type) {
    return type == ElementType::fp16 ? 2 : 4;
}

/// C (m x n) = op(A) (m x k) * op(B) (k x n), column-major and tightly packed, as in BLAS.
struct GemmShape {
    std::uint64_t m = 0;
    std::uint64_t n = 0;
    std::uint64_t k = 0;
    bool transpose_a = false;
    bool transpose_b = false;
    ElementType type = ElementType::fp32;

    [[nodiscard]] std::uint64_t a_stored_rows() const { return transpose_a ? k : m; }
    [[nodiscard]] std::uint64_t b_stored_rows() const { return transpose_b ? n : k; }
    [[nodiscard]] std::uint64_t c_bytes() const { return m * n * size_of(type); }
};

/// Accumulates in fp32 and gives `device_s`. Output: C.
struct GemmSpec {
    GemmShape shape;
    std::span<const std::byte> a;
    std::span<const std::byte> b;
};

enum class Strategy { shared, global_atomic };
constexpr auto names(Strategy /*tag*/) {
    return std::to_array<std::string_view>({"shared", "global-atomic"});
}

/// One row of an aggregation's output. The kernels write it as four 64-bit words.
struct Group {
    std::uint64_t key = 0;
    std::uint64_t count = 0;
    std::uint64_t sum = 0;
    std::uint64_t sum_of_squares = 0;

    bool operator==(const Group&) const = default;
};

/// GROUP BY key. Any 32-bit key is legal; values are below 65536. `device_s` covers clearing the table,
/// aggregating and writing the dense result. Output: one Group per key present, in any order.
struct AggregationSpec {
    Strategy strategy = Strategy::shared;
    std::span<const std::uint32_t> keys;
    std::span<const std::uint32_t> values;
    std::uint64_t max_groups = 0;

    /// Slots of the table in device memory, which is thus at most half full.
    [[nodiscard]] std::uint64_t table_slots() const { return 2 * max_groups + 64; }
};

} // namespace gpuwb
