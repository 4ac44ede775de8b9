#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace gpuwb {

/// A parameter's value: a size or a count, or one of a closed set of words.
using Value = std::variant<std::uint64_t, std::string>;
using Params = std::map<std::string, Value, std::less<>>;

/// Both throw InputError when the parameter is absent or of the other kind.
std::uint64_t amount(const Params& params, std::string_view name);
const std::string& choice(const Params& params, std::string_view name);

/// For a parameter that may be absent, and for points from a file: nothing, or "", if it is not there.
std::optional<std::uint64_t> amount_if_any(const Params& params, std::string_view name);
std::string choice_if_any(const Params& params, std::string_view name);

} // namespace gpuwb
