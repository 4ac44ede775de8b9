#pragma once

#include "ui/plots/canvas.hpp"

#include <set>

class QPushButton;

namespace gpuwb::ui {

/// Draws a Chart. The wheel zooms, dragging pans, a double click resets, hovering reads a point out, and a
/// click on the legend hides or shows a series.
class ChartPlot : public Canvas {
public:
    ChartPlot();

    /// Keeps the user's zoom and hidden series. `if_empty` is shown in place of a chart with no series.
    void set_chart(Chart chart, const QString& if_empty);
    [[nodiscard]] const Chart& chart() const { return chart_; }
    void reset_view();

private:
    void draw(const Theme& theme) override;
    void draw_line(const Series& series, const Theme& theme);
    void draw_bars(const Series& series, const Theme& theme);
    void draw_stack(const Series& series, const Theme& theme);
    void draw_heat_map(const Theme& theme);
    void draw_limits(const Theme& theme);
    void lay_out_legend(const Theme& theme);
    void fit_ranges();
    void set_zoomed(bool zoomed);
    /// `row` is the number of the point's series.
    [[nodiscard]] double pixels_to(QPoint position, const ChartPoint& point, double row) const;
    void read_out(QPoint position);
    void show_menu(QPoint position);
    [[nodiscard]] bool has_bars() const {
        return chart_.kind == ViewKind::bars || chart_.kind == ViewKind::stack;
    }
    /// The axes of a point's x and y. Bars lie on their side.
    [[nodiscard]] QCPAxis& x_axis() const;
    [[nodiscard]] QCPAxis& y_axis() const;

    Chart chart_;
    QString if_empty_;
    std::set<std::string> hidden_;
    bool zoomed_ = false;
    /// The ranges that show all the data.
    std::pair<double, double> across_;
    std::pair<double, double> upward_;
    QPushButton* reset_;
};

} // namespace gpuwb::ui
