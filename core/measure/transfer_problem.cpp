#include "core/measure/transfer_problem.hpp"

#include "backends/api/backend.hpp"
#include "core/measure/inputs.hpp"
#include "core/model/units.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpuwb {
namespace {

/// `expected(i)` gives word i; of a partial last word, the bytes that are there must match.
template <class Expected>
void check_words(std::span<const std::byte> output, Expected expected) {
    in_parallel((output.size() + 3) / 4, [&](std::uint64_t begin, std::uint64_t end) {
        for (std::uint64_t i = begin; i < end; ++i) {
            const std::uint32_t word = expected(i);
            const std::size_t left = output.size() - 4 * i;
            if (left >= 4 ? element<std::uint32_t>(output, i) != word
                          : std::memcmp(&output[4 * i], &word, left) != 0) {
                throw WrongResult(fmt::format("word {} of the destination is not {}", i, word));
            }
        }
    });
}

void check_copy(std::span<const std::byte> output, std::span<const std::byte> data) {
    in_parallel(data.size(), [&](std::uint64_t begin, std::uint64_t end) {
        if (std::memcmp(output.subspan(begin).data(), data.subspan(begin).data(), end - begin) != 0) {
            throw WrongResult(fmt::format("the destination differs from the source at byte {}",
                                          std::ranges::mismatch(output, data).in1 - output.begin()));
        }
    });
}

} // namespace

std::uint32_t read_passes(const DeviceInfo& device, std::uint64_t size) {
    // An H100's SM takes about 0.1 ms over this much from its nearest cache, and a launch about 2 µs.
    constexpr std::uint64_t bytes_per_unit = 16 * mib;
    const std::uint64_t wanted = bytes_per_unit * device.compute_units / std::max(size, 4 * kib);
    if (wanted < 2 || size >= 512 * mib) {
        return 1;
    }
    // An even factor would shift the sum's highest bits out of the check.
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(wanted, TransferSpec::most_passes)) | 1U;
}

void check_transfer(const TransferSpec& spec, std::span<const std::byte> output) {
    const std::span<const std::byte> data = spec.data;
    if (spec.direction == Direction::read) {
        if (const std::uint32_t sum = spec.passes * word_sum(data); word_sum(output) != sum) {
            throw WrongResult(fmt::format("the words read add up to {}, not {}", word_sum(output), sum));
        }
        return;
    }
    if (const std::size_t size = data.size() * (spec.direction == Direction::both ? 2 : 1);
        output.size() != size) {
        throw WrongResult(fmt::format("the destination has {} bytes, not {}", output.size(), size));
    }
    if (spec.direction == Direction::write) {
        check_words(output, [](std::uint64_t i) { return static_cast<std::uint32_t>(i) * write_factor; });
    } else if (spec.direction == Direction::triad) {
        check_words(output, [&](std::uint64_t i) {
            return 3 *
                   (i < data.size() / 4 ? element<std::uint32_t>(data, i) : word_sum(data.subspan(4 * i)));
        });
    } else {
        check_copy(output.first(data.size()), data);
        if (spec.direction == Direction::both) {
            check_copy(output.last(data.size()), data);
        }
    }
}

} // namespace gpuwb
