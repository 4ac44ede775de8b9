#include "core/measure/inputs.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace gpuwb {

void in_parallel(std::uint64_t count, const std::function<void(std::uint64_t, std::uint64_t)>& work,
                 std::uint64_t cost_each) {
    constexpr std::uint64_t steps_worth_a_thread = 1 << 18;
    const std::uint64_t cores = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
    const std::uint64_t pieces =
        std::clamp<std::uint64_t>(count * cost_each / steps_worth_a_thread, 1, cores);
    std::vector<std::future<void>> others;
    for (std::uint64_t i = 1; i < pieces; ++i) {
        others.push_back(std::async(std::launch::async, work, count * i / pieces, count * (i + 1) / pieces));
    }
    work(0, count / pieces);
    for (auto& other : others) {
        other.get();
    }
}

RawArray<std::byte> random_bytes(std::uint64_t size) {
    RawArray<std::byte> array(size);
    const auto bytes = array.span();
    const std::uint64_t words = size / 8;
    in_parallel(words, [&](std::uint64_t begin, std::uint64_t end) {
        for (std::uint64_t i = begin; i < end; ++i) {
            const std::uint64_t word = random_at(0, i);
            std::memcpy(&bytes[i * 8], &word, 8);
        }
    });
    for (std::uint64_t i = words * 8; i < size; ++i) {
        bytes[i] = static_cast<std::byte>(random_at(0, i));
    }
    return array;
}

std::uint32_t word_sum(std::span<const std::byte> bytes) {
    std::uint32_t last = 0;
    const std::uint64_t words = bytes.size() / 4;
    if (const auto rest = bytes.subspan(words * 4); !rest.empty()) {
        std::memcpy(&last, rest.data(), rest.size());
    }
    std::atomic<std::uint32_t> sum = last;
    in_parallel(words, [&](std::uint64_t begin, std::uint64_t end) {
        std::uint32_t part = 0;
        for (std::uint64_t i = begin; i < end; ++i) {
            part += element<std::uint32_t>(bytes, i);
        }
        sum += part;
    });
    return sum;
}

} // namespace gpuwb
