#pragma once

#include "backends/api/backend.hpp"

#include <algorithm>

namespace gpuwb {

/// Ordinary memory on a page boundary, as registering it needs.
inline std::shared_ptr<void> allocate_pages(std::size_t bytes) {
    constexpr std::align_val_t page{4096};
    return {::operator new(bytes, page), [](void* memory) { ::operator delete(memory, page); }};
}

/// The host's end of a transfer, holding a copy of the spec's data.
class HostBuffer {
public:
    /// `memory` has room for the data.
    HostBuffer(std::span<const std::byte> data, std::shared_ptr<void> memory)
        : size_(data.size()), memory_(std::move(memory)) {
        std::ranges::copy(data, bytes().begin());
    }

    [[nodiscard]] std::span<std::byte> bytes() const {
        return {static_cast<std::byte*>(memory_.get()), size_};
    }
    void spoil() const { std::ranges::fill(bytes(), std::byte{Workload::spoil_byte}); }

private:
    std::size_t size_;
    std::shared_ptr<void> memory_;
};

} // namespace gpuwb
