#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuwb {

/// An enum with a `names(E)` function beside it, which lists the enumerators' public spellings in order.
template <class E>
concept NamedEnum = requires { names(E{}); };

template <NamedEnum E>
constexpr std::string_view name_of(E value) {
    return names(value).at(static_cast<std::size_t>(value));
}

template <NamedEnum E>
constexpr std::optional<E> from_name(std::string_view name) {
    const auto all = names(E{});
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (all[i] == name) {
            return static_cast<E>(i);
        }
    }
    return std::nullopt;
}

template <NamedEnum E>
std::vector<std::string> all_names() {
    const auto all = names(E{});
    return {all.begin(), all.end()};
}

} // namespace gpuwb
