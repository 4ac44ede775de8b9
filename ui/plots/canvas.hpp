#pragma once

#include "core/views/chart.hpp"
#include "ui/style/theme.hpp"

#include <QWidget>

class QCustomPlot;
class QCPAxis;
class QCPItemText;

namespace gpuwb::ui {

/// A QCustomPlot in the window's theme. Drawing waits until the widget can be seen.
class Canvas : public QWidget {
public:
    Canvas();

    /// The part of the widget that data is drawn in.
    [[nodiscard]] QRect data_area() const;

protected:
    /// Has `draw` called now, or when the widget is next shown.
    void invalidate();
    /// Fills the plot, whose plottables and items have been cleared.
    virtual void draw(const Theme& theme) = 0;

    [[nodiscard]] QCustomPlot& plot() const { return *plot_; }
    /// Gives the axis the theme's pens and the description's label, scale and ticks in human units.
    void style_axis(QCPAxis& axis, const ChartAxis& description, const Theme& theme) const;
    /// Text in the widget's font; the caller gives it a position.
    QCPItemText& add_text(const QString& text, const QColor& color, Qt::Alignment alignment);
    /// Text in the middle of an empty plot.
    void add_notice(const QString& text, const Theme& theme);

    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    QCustomPlot* plot_;
};

} // namespace gpuwb::ui
