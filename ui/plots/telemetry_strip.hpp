#pragma once

#include "core/views/timeline.hpp"
#include "ui/plots/canvas.hpp"

namespace gpuwb::ui {

/// The sensors' lanes on one time axis, with the tests named above them and the findings shaded across them.
class TelemetryStrip : public Canvas {
public:
    TelemetryStrip();

    void set_timeline(Timeline timeline);
    [[nodiscard]] const Timeline& timeline() const { return timeline_; }
    /// That gives every lane and label room.
    [[nodiscard]] int natural_height() const;

private:
    void draw(const Theme& theme) override;
    void draw_lane(const Lane& lane, double floor, const Theme& theme);
    /// Shades the span from the bottom up to `top`.
    void shade(Span span, double top, const QColor& color);
    void draw_labels(const std::vector<Band>& bands, double height, const QColor& color, bool only_inside);

    Timeline timeline_;
};

} // namespace gpuwb::ui
