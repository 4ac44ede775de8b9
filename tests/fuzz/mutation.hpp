#pragma once

#include <string>
#include <string_view>

namespace gpuwb::fuzz {

/// Changes values in lines of JSON and keeps the syntax, which changing bytes seldom does. Other lines stay.
std::string mutate_json(std::string_view lines, unsigned seed);

} // namespace gpuwb::fuzz
