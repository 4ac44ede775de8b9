#pragma once

#include <cstdint>
#include <functional>
#include <map>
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

} // namespace gpuwb
