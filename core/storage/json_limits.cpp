#include "core/storage/json_limits.hpp"

#include "core/storage/json.hpp"

#include <fmt/core.h>

namespace gpuwb {

void JsonLimits::check(std::string_view piece) {
    // A char may alias the members, which would then be stored and loaded again for every byte.
    JsonLimits now = *this;
    for (const char c : piece) {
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
    if (now.values_ > most_json_values) {
        throw JsonError(
            fmt::format("it holds more values than the limit of {} million", most_json_values / 1'000'000));
    }
    *this = now;
}

} // namespace gpuwb
