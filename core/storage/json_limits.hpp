#pragma once

#include <cstddef>
#include <string_view>

namespace gpuwb {

/// A session is nested 10 deep, and a thorough one has about 6 million values for each card.
constexpr std::size_t most_json_depth = 64;
constexpr std::size_t most_json_values = 128'000'000;

/// Holds JSON text against the limits as it arrives, before a parser spends time and memory on it.
class JsonLimits {
public:
    /// `piece` continues the earlier ones. Throws JsonError; wrong syntax is left for the parser to find.
    void check(std::string_view piece);

private:
    void check_each_byte(std::string_view block);

    std::size_t depth_ = 0;
    std::size_t values_ = 0;
    bool in_string_ = false;
    bool escaped_ = false;
};

} // namespace gpuwb
