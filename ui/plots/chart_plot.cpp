#include "ui/plots/chart_plot.hpp"

#include "ui/style/widgets.hpp"

#include <qcustomplot.h>

namespace gpuwb::ui {
namespace {

/// `low` to `high` with a margin, also when they are equal.
QCPRange padded(double low, double high, bool log, double share, double least) {
    if (log) {
        const double factor = std::max(std::pow(high / low, share), 1 + least);
        return {low / factor, high * factor};
    }
    const double margin = std::max((high - low) * share, least);
    return {low - margin, high + margin};
}

} // namespace

ChartPlot::ChartPlot() : reset_(make_button("Reset view", "reset-view")) {
    reset_->setParent(this);
    reset_->hide();
    connect(reset_, &QPushButton::clicked, this, &ChartPlot::reset_view);

    QCustomPlot& view = plot();
    view.setAutoAddPlottableToLegend(false);
    view.setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    view.addLayer("baseline", view.layer("main"), QCustomPlot::limBelow);
    setFocusPolicy(Qt::StrongFocus);
    setAccessibleDescription("Plus and minus zoom, the arrows then pan, 0 resets, and the menu key saves.");

    // The legend has a row of its own, so it never covers data.
    auto* legend_row = new QCPLayoutGrid;
    view.plotLayout()->addElement(1, 0, legend_row);
    view.plotLayout()->setRowStretchFactor(1, 0.001);
    legend_row->setMargins({12, 0, 12, 4});
    legend_row->addElement(0, 0, view.legend);
    // Without this, an empty legend would cap the width of the plot above it.
    legend_row->addElement(0, 1, new QCPLayoutElement(&view));
    legend_row->setColumnStretchFactor(1, 0.001);

    connect(&view, &QCustomPlot::mouseWheel, this, [this] { set_zoomed(true); });
    connect(&view, &QCustomPlot::mouseDoubleClick, this, &ChartPlot::reset_view);
    connect(&view, &QCustomPlot::mouseMove, this, [this](QMouseEvent* event) {
        if (event->buttons().testFlag(Qt::LeftButton) && plot().axisRect()->rect().contains(event->pos())) {
            set_zoomed(true);
        }
        read_out(event->pos());
    });
    connect(&view, &QCustomPlot::legendClick, this, [this](QCPLegend*, QCPAbstractLegendItem* item) {
        if (auto* entry = qobject_cast<QCPPlottableLegendItem*>(item)) {
            if (const std::string label = entry->plottable()->property("series").toString().toStdString();
                hidden_.erase(label) == 0) {
                hidden_.insert(label);
            }
            QTimer::singleShot(0, this,
                               [this] { invalidate(); }); // drawing deletes the item that was clicked
        }
    });
    for (QCPAxis* axis : {view.xAxis, view.yAxis}) {
        connect(axis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this,
                [this, axis](const QCPRange& range) {
                    // Zooming and dragging stay within the data.
                    if (const auto [low, high] = axis == plot().xAxis ? across_ : upward_;
                        zoomed_ && (range.lower < low || range.upper > high)) {
                        const QSignalBlocker once(axis);
                        axis->setRange(range.bounded(low, high));
                    }
                });
    }
}

void ChartPlot::set_chart(Chart chart, const QString& if_empty) {
    chart_ = std::move(chart);
    if_empty_ = if_empty;
    invalidate();
}

void ChartPlot::reset_view() {
    set_zoomed(false);
    hidden_.clear();
    ringed_.clear();
    QTimer::singleShot(0, this, [this] { invalidate(); });
}

void ChartPlot::ring(const std::vector<std::size_t>& results) {
    ringed_ = {results.begin(), results.end()};
    invalidate();
}

int ChartPlot::natural_height() const {
    const int line = fontMetrics().height();
    const auto rows =
        static_cast<int>(chart_.kind == ViewKind::heat_map ? chart_.series.size() : chart_.x.ticks.size());
    switch (chart_.kind) {
    case ViewKind::stack:
        return (5 * rows + 5) * line;
    case ViewKind::bars:
    case ViewKind::heat_map:
        return (std::max(rows, 4) * 3 / 2 + 5) * line;
    default:
        return 23 * line + legend_rows() * legend_row_height();
    }
}

void ChartPlot::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const bool in = key == Qt::Key_Plus || key == Qt::Key_Equal;
    const bool bare = (event->modifiers() & (Qt::ControlModifier | Qt::AltModifier)) == 0;
    if (bare && (in || key == Qt::Key_Minus)) {
        set_zoomed(true);
        plot().xAxis->scaleRange(in ? 0.8 : 1.25);
        plot().yAxis->scaleRange(in ? 0.8 : 1.25);
    } else if (bare && zoomed_ && key >= Qt::Key_Left && key <= Qt::Key_Down) {
        QCPAxis& axis = key == Qt::Key_Left || key == Qt::Key_Right ? *plot().xAxis : *plot().yAxis;
        const double pixels = (key == Qt::Key_Left || key == Qt::Key_Up ? -40 : 40) * scale();
        const auto moved = [&](double value) { return axis.pixelToCoord(axis.coordToPixel(value) + pixels); };
        axis.setRange(moved(axis.range().lower), moved(axis.range().upper));
    } else if (bare && zoomed_ && key == Qt::Key_0) {
        reset_view();
    } else {
        return Canvas::keyPressEvent(event);
    }
    invalidate();
}

void ChartPlot::set_zoomed(bool zoomed) {
    zoomed_ = zoomed && !chart_.series.empty();
    reset_->adjustSize();
    reset_->move(width() - reset_->width(), 0);
    reset_->setVisible(zoomed_);
}

QCPAxis& ChartPlot::x_axis() const {
    return has_bars() ? *plot().yAxis : *plot().xAxis;
}

QCPAxis& ChartPlot::y_axis() const {
    return has_bars() ? *plot().xAxis : *plot().yAxis;
}

void ChartPlot::draw(const Theme& theme) {
    const bool bars = has_bars();
    plot().axisRect()->setMinimumMargins({scaled(12), scaled(14), scaled(24), scaled(8)});
    style_axis(x_axis(), chart_.x, theme);
    style_axis(y_axis(), chart_.y, theme);
    plot().yAxis->setRangeReversed(bars);
    plot().xAxis->grid()->setVisible(true);
    plot().yAxis->grid()->setVisible(!bars);
    for (QCPAxis* axis : {plot().xAxis, plot().yAxis}) {
        axis->setVisible(!chart_.series.empty());
    }
    if (chart_.kind == ViewKind::heat_map && !chart_.series.empty()) {
        draw_heat_map(theme);
        lay_out_legend(theme);
        set_zoomed(zoomed_);
        return;
    }
    fit_ranges();
    for (const Series& series : chart_.series) {
        chart_.kind == ViewKind::stack ? draw_stack(series, theme)
        : bars                         ? draw_bars(series, theme)
                                       : draw_line(series, theme);
    }
    draw_limits(theme);
    lay_out_legend(theme);
    if (chart_.series.empty()) {
        add_notice(if_empty_, theme);
    }
    set_zoomed(zoomed_);
}

QString ChartPlot::legend_text(const Series& series) const {
    return fontMetrics().elidedText(plain(series.label + (series.note.empty() ? "" : ": " + series.note)),
                                    Qt::ElideMiddle, width() - scaled(90));
}

int ChartPlot::legend_row_height() const {
    return std::max(fontMetrics().height(), scaled(18));
}

int ChartPlot::legend_rows() const {
    int widest = 0;
    for (const Series& series : chart_.series) {
        widest = std::max(widest, fontMetrics().horizontalAdvance(legend_text(series)));
    }
    const int columns = std::max(1, (width() - 40) / (widest + scaled(56)));
    return (static_cast<int>(chart_.series.size()) + columns - 1) / columns;
}

void ChartPlot::lay_out_legend(const Theme& theme) {
    QCPLegend& legend = *plot().legend;
    for (int i = 0; i < legend.elementCount(); ++i) {
        if (QCPAbstractLegendItem* item = legend.item(i)) {
            item->setFont(font());
        }
    }
    legend.setIconSize(scaled(32), scaled(18));
    legend.setIconTextPadding(scaled(11));
    // Filled column by column, so that a device's series stand together.
    const int rows = legend_rows();
    legend.setWrap(std::max(1, rows));
    legend.setFillOrder(QCPLayoutGrid::foRowsFirst, true);
    legend.setBorderPen(Qt::NoPen);
    legend.setBrush(theme.surface);
    legend.setRowSpacing(0);
    // With dozens of series it would leave no room for the plot; hovering still names each.
    legend.setVisible(legend.itemCount() > 0 && (rows <= 6 || rows * legend_row_height() < height() / 2 ||
                                                 height() >= natural_height()));
    if (!legend.visible()) {
        legend.clearItems();
    }
}

double ChartPlot::room_for_bar_texts() const {
    int names = 0;
    int texts = 0;
    for (const auto& [place, name] : chart_.x.ticks) {
        names = std::max(names, fontMetrics().horizontalAdvance(plain(name)));
    }
    for (const Series& series : chart_.series) {
        for (const ChartPoint& point : series.points) {
            texts = std::max(texts, fontMetrics().horizontalAdvance(bar_text(point)) + scaled(12));
        }
    }
    const int bars = width() - std::min(names, width() * 11 / 20) - texts - scaled(40);
    return std::clamp(static_cast<double>(texts) / std::max(bars, 1), 0.15, 2.0);
}

void ChartPlot::fit_ranges() {
    std::vector<double> xs;
    std::vector<double> ys;
    for (const Series& series : chart_.series) {
        for (const ChartPoint& point : series.points) {
            xs.push_back(point.x);
            if (!hidden_.contains(series.label)) {
                ys.insert(ys.end(), {point.low, point.high});
            }
        }
    }
    for (const Limit& limit : chart_.limits) {
        ys.push_back(limit.value);
    }
    if (chart_.reference) {
        ys.push_back(*chart_.reference);
    }
    if (xs.empty() || ys.empty()) {
        return;
    }
    const bool bars = has_bars();
    const auto [left, right] = std::ranges::minmax(xs);
    const auto [bottom, top] = std::ranges::minmax(ys);
    const QCPRange x = chart_.kind == ViewKind::timeline
                           ? QCPRange(0, 1.02 * right)
                           : padded(left, right, chart_.x.log, bars ? 0 : 0.04, bars ? 0.6 : 0.3);

    // A linear scale starts at zero, so that heights are in proportion. Bars need room for their figures.
    const double room = bars ? room_for_bar_texts() : 0.12;
    QCPRange y = chart_.y.log ? padded(bottom, top, true, 0.08, 0.5) : QCPRange(0, top * (1 + room));
    if (bars && chart_.y.log) {
        const double start = bottom / std::pow(std::max(top / bottom, 2.0), 0.08);
        y = {start, std::max(top * std::pow(top / start, room), 2 * start)};
    }
    (bars ? upward_ : across_) = {x.lower, x.upper};
    (bars ? across_ : upward_) = {y.lower, y.upper};
    if (!zoomed_) {
        x_axis().setRange(x);
        y_axis().setRange(y);
    }
}

double ChartPlot::pixels_to(QPoint position, const ChartPoint& point, double row) const {
    const double x = x_axis().coordToPixel(point.x);
    if (chart_.kind == ViewKind::heat_map) {
        const bool in_column = std::abs(x_axis().pixelToCoord(position.x()) - point.x) <= 0.5;
        return in_column ? std::abs(y_axis().coordToPixel(row) - position.y())
                         : std::numeric_limits<double>::max();
    }
    if (chart_.kind == ViewKind::stack) {
        const double at = y_axis().pixelToCoord(position.x());
        return point.low <= at && at <= point.high ? std::abs(x - position.y())
                                                   : std::numeric_limits<double>::max();
    }
    return has_bars() ? std::abs(x - position.y())
                      : std::hypot(x - position.x(), y_axis().coordToPixel(point.y) - position.y());
}

void ChartPlot::read_out(QPoint position) {
    const ChartPoint* nearest = nullptr;
    double least_pixels = 20;
    for (const Series& series : chart_.series) {
        for (const ChartPoint& point : series.points) {
            const double pixels =
                pixels_to(position, point, static_cast<double>(&series - chart_.series.data()));
            if (pixels < least_pixels && !hidden_.contains(series.label)) {
                least_pixels = pixels;
                nearest = &point;
            }
        }
    }
    QToolTip::showText(plot().mapToGlobal(position),
                       nearest != nullptr ? tool_tip(qt(nearest->read_out)) : "", &plot());
}

} // namespace gpuwb::ui
