#pragma once

#include "core/reports/document.hpp"

namespace gpuwb::ui {

/// The bytes of a PDF of A4 pages, with text as text and plots as lines.
std::string drawn_pdf(const Document& document);

} // namespace gpuwb::ui
