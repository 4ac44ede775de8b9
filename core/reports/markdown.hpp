#pragma once

#include "core/reports/document.hpp"

namespace gpuwb {

/// CommonMark with pipe tables. Drawings are left out.
std::string markdown_of(const Document& document);

} // namespace gpuwb
