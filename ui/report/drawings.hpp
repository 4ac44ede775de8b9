#pragma once

#include "core/reports/document.hpp"

#include <memory>

namespace gpuwb::ui {

class Canvas;

/// The window's own plot of a drawing, never shown. It is as high as it needs to be, up to `most_height`.
std::unique_ptr<Canvas> canvas_of(const Drawing& drawing, int width, int most_height);

/// The document as one HTML file with vector plots.
std::string drawn_html(const Document& document);

} // namespace gpuwb::ui
