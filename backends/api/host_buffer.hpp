#pragma once

#include "backends/api/backend.hpp"

#include <algorithm>

namespace gpuwb {

/// The host's end of an upload or a download, holding a copy of the spec's data.
class HostBuffer {
public:
    /// `pin(bytes)` gives an owner of pinned memory, and is called only if the spec asks for that.
    template <class Pin>
    HostBuffer(const TransferSpec& spec, Pin pin) : size_(spec.data.size()) {
        if (spec.memory == HostMemory::pinned) {
            memory_ = pin(size_);
        } else {
            memory_ = {::operator new(size_), [](void* memory) { ::operator delete(memory); }};
        }
        std::ranges::copy(spec.data, bytes().begin());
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
