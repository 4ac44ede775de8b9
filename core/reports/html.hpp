#pragma once

#include "core/reports/document.hpp"

#include <functional>

namespace gpuwb {

/// One page that loads nothing and runs nothing. `svg_of` gives a drawing's <svg> element.
std::string html_of(const Document& document, const std::function<std::string(const Drawing&)>& svg_of);

} // namespace gpuwb
