#include "core/storage/json_limits.hpp"

#include "core/storage/json.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <optional>

namespace gpuwb {
namespace {

constexpr std::size_t block_bytes = 128;

/// The commas in a block of a list of numbers, as most blocks are; nothing for any other block.
std::optional<std::size_t> commas_among_numbers(std::string_view block) {
    // With no branch and counts of one byte, this compiles to vector instructions.
    std::uint8_t commas = 0;
    std::uint8_t marks = 0;
    for (const char c : block) {
        const auto bracket = static_cast<char>(c | 0x20); // [ and ] become { and }
        commas = static_cast<std::uint8_t>(commas + (c == ','));
        marks = static_cast<std::uint8_t>(marks + (c == '"') + (bracket == '{') + (bracket == '}'));
    }
    return marks == 0 ? std::optional<std::size_t>(commas) : std::nullopt;
}

} // namespace

void JsonLimits::check(std::string_view piece) {
    for (std::size_t at = 0; at < piece.size(); at += block_bytes) {
        const std::string_view block = piece.substr(at, block_bytes);
        if (const auto commas = in_string_ ? std::nullopt : commas_among_numbers(block)) {
            values_ += *commas;
        } else {
            check_each_byte(block);
        }
    }
    if (values_ > most_json_values) {
        throw JsonError(
            fmt::format("it holds more values than the limit of {} million", most_json_values / 1'000'000));
    }
}

void JsonLimits::check_each_byte(std::string_view block) {
    // A char may alias the members, which would then be stored and loaded again for every byte.
    JsonLimits now = *this;
    for (const char c : block) {
        if (now.in_string_) {
            now.in_string_ = now.escaped_ || c != '"';
            now.escaped_ = !now.escaped_ && c == '\\';
            continue;
        }
        now.in_string_ = c == '"';
        now.values_ += c == ',' ? 1 : 0;
        if (c == '[' || c == '{') {
            ++now.values_;
            if (++now.depth_ > most_json_depth) {
                throw JsonError(fmt::format("it is nested deeper than the limit of {}", most_json_depth));
            }
        } else if ((c == ']' || c == '}') && now.depth_ > 0) {
            --now.depth_;
        }
    }
    *this = now;
}

} // namespace gpuwb
