#include "ui/plots/chart_plot.hpp"

#include "ui/style/widgets.hpp"

#include <qcustomplot.h>

namespace gpuwb::ui {
namespace {

constexpr std::array markers{QCPScatterStyle::ssCircle, QCPScatterStyle::ssSquare,
                             QCPScatterStyle::ssTriangle, QCPScatterStyle::ssDiamond,
                             QCPScatterStyle::ssTriangleInverted};
constexpr std::array dashes{Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::DashDotLine};

QCPScatterStyle marker_of(const Series& series, const QColor& outline, const QColor& fill) {
    return {markers.at(series.variant % markers.size()), QPen(outline, 1.5), fill, 8};
}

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
    view.setContextMenuPolicy(Qt::CustomContextMenu);
    view.axisRect()->setMinimumMargins({12, 14, 24, 8});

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
    connect(&view, &QWidget::customContextMenuRequested, this, &ChartPlot::show_menu);
}

void ChartPlot::set_chart(Chart chart, const QString& if_empty) {
    chart_ = std::move(chart);
    if_empty_ = if_empty;
    invalidate();
}

void ChartPlot::reset_view() {
    set_zoomed(false);
    hidden_.clear();
    QTimer::singleShot(0, this, [this] { invalidate(); });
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
        return;
    }
    for (const Series& series : chart_.series) {
        chart_.kind == ViewKind::stack ? draw_stack(series, theme)
        : bars                         ? draw_bars(series, theme)
                                       : draw_line(series, theme);
    }
    draw_limits(theme);
    lay_out_legend(theme);
    if (chart_.series.empty()) {
        add_notice(if_empty_, theme);
    } else {
        fit_ranges();
    }
    set_zoomed(zoomed_);
}

void ChartPlot::draw_line(const Series& series, const Theme& theme) {
    const QColor color = theme.device(series.device);
    const bool shown = !hidden_.contains(series.label);
    const auto add_graph = [&](double ChartPoint::* value, const QPen& pen, bool only_flagged) {
        QCPGraph* graph = plot().addGraph();
        graph->setPen(pen);
        graph->setVisible(shown);
        for (const ChartPoint& point : series.points) {
            if (point.flagged || !only_flagged) {
                graph->addData(point.x, point.*value);
            }
        }
        return graph;
    };
    QCPGraph* band = add_graph(&ChartPoint::high, Qt::NoPen, false);
    band->setBrush(with_alpha(color, chart_.series.size() > 2 ? 28 : 45));
    band->setChannelFillGraph(add_graph(&ChartPoint::low, Qt::NoPen, false));

    QCPGraph* line =
        add_graph(&ChartPoint::y, QPen(color, 2, dashes.at(series.variant % dashes.size())), false);
    line->setName(qt(series.label + (series.note.empty() ? "" : ": " + series.note)));
    line->setProperty("series", qt(series.label));
    line->addToLegend();
    plot().legend->itemWithPlottable(line)->setTextColor(shown ? theme.text : with_alpha(theme.muted, 110));
    if (chart_.kind == ViewKind::distribution) {
        line->setLineStyle(QCPGraph::lsStepCenter);
        line->setBrush(with_alpha(color, 45));
        return;
    }
    if (chart_.kind == ViewKind::timeline) {
        return;
    }
    line->setScatterStyle(marker_of(series, color, color));
    add_graph(&ChartPoint::y, Qt::NoPen, true)->setScatterStyle(marker_of(series, color, theme.surface));
}

void ChartPlot::draw_bars(const Series& series, const Theme& theme) {
    const QColor color = theme.device(series.device);
    const double half = std::min(0.35, 0.07 * static_cast<double>(chart_.x.ticks.size()));
    for (const ChartPoint& point : series.points) {
        auto* bar = new QCPItemRect(&plot());
        bar->topLeft->setCoords(chart_.reference.value_or(0), point.x - half);
        bar->bottomRight->setCoords(point.y, point.x + half);
        bar->setPen(QPen(color, 1.5));
        const bool no_effect =
            chart_.reference && point.low <= chart_.reference && chart_.reference <= point.high;
        bar->setBrush(point.flagged ? theme.surface : with_alpha(color, no_effect ? 70 : 255));
        auto* spread = new QCPItemLine(&plot());
        spread->start->setCoords(point.low, point.x);
        spread->end->setCoords(point.high, point.x);
        spread->setPen(QPen(theme.text));
        const auto text = [this](double value) { return qt(format_quantity(value, chart_.y.unit)); };
        const QString interval =
            chart_.reference ? " (" + text(point.low) + " to " + text(point.high) + ")" : "";
        add_text(text(point.y) + interval, theme.text, Qt::AlignLeft | Qt::AlignVCenter)
            .position->setCoords(std::max(point.high, chart_.reference.value_or(0)), point.x);
    }
}

void ChartPlot::draw_stack(const Series& series, const Theme& theme) {
    int alpha = 30;
    double text_at = -0.3;
    for (const ChartPoint& point : series.points) {
        auto* segment = new QCPItemRect(&plot());
        segment->topLeft->setCoords(point.low, point.x - 0.4);
        segment->bottomRight->setCoords(point.high, point.x + 0.4);
        segment->setPen(QPen(theme.device(series.device)));
        segment->setBrush(with_alpha(theme.device(series.device), std::exchange(alpha, alpha + 45)));
        // Each name has a line of its own, since a segment can be narrower than it.
        add_text(qt(point.label + ": " + format_quantity(point.y, chart_.y.unit)), theme.text,
                 Qt::AlignLeft | Qt::AlignVCenter)
            .position->setCoords(point.low, point.x + std::exchange(text_at, text_at + 0.3));
    }
}

void ChartPlot::draw_heat_map(const Theme& theme) {
    ChartAxis rows;
    for (const Series& series : chart_.series) {
        rows.ticks[static_cast<double>(rows.ticks.size())] = series.label;
    }
    style_axis(*plot().yAxis, rows, theme);
    plot().yAxis->setRangeReversed(true);
    across_ = {-0.5, static_cast<double>(chart_.x.ticks.size()) - 0.5};
    upward_ = {-0.5, static_cast<double>(rows.ticks.size()) - 0.5};
    for (const auto& [axis, range] : {std::pair(plot().xAxis, across_), std::pair(plot().yAxis, upward_)}) {
        axis->grid()->setVisible(false);
        if (!zoomed_) {
            axis->setRange(range.first, range.second);
        }
    }
    const bool text_fits =
        static_cast<int>(rows.ticks.size()) * fontMetrics().ascent() < height() - 50 || zoomed_;
    double row = 0;
    for (const Series& series : chart_.series) {
        for (const ChartPoint& point : series.points) {
            auto* cell = new QCPItemRect(&plot());
            cell->topLeft->setCoords(point.x - 0.5, row - 0.5);
            cell->bottomRight->setCoords(point.x + 0.5, row + 0.5);
            cell->setPen(QPen(theme.surface));
            // Half the best speed, or less, is the darkest.
            cell->setBrush(with_alpha(
                theme.bad, 12 + static_cast<int>(320 * std::clamp(1 - point.share_of_best, 0.0, 0.5))));
            if (text_fits) {
                add_text(qt((point.flagged ? "○ " : "") + format_quantity(point.y, chart_.y.unit)),
                         theme.text, Qt::AlignCenter)
                    .position->setCoords(point.x, row);
            }
        }
        ++row;
    }
}

void ChartPlot::draw_limits(const Theme& theme) {
    if (chart_.reference && !chart_.series.empty()) {
        auto* line = new QCPItemStraightLine(&plot());
        line->point1->setCoords(*chart_.reference, 0); // only bars have one, and they lie on their side
        line->point2->setCoords(*chart_.reference, 1);
        line->setPen(QPen(theme.text, 1, Qt::DashLine));
    }
    for (const Limit& limit : chart_.limits) {
        auto* line = new QCPItemStraightLine(&plot());
        line->point1->setCoords(1, limit.value);
        line->point2->setCoords(2, limit.value);
        line->setPen(QPen(theme.muted, 1, Qt::DashLine));
        const QString text =
            qt("Limit of " + limit.name + ": " + format_quantity(limit.value, chart_.y.unit));
        QCPItemPosition& position = *add_text(text, theme.muted, Qt::AlignLeft | Qt::AlignBottom).position;
        position.setTypeX(QCPItemPosition::ptAxisRectRatio);
        position.setCoords(0, limit.value);
    }
}

void ChartPlot::lay_out_legend(const Theme& theme) {
    QCPLegend& legend = *plot().legend;
    int widest = 0;
    for (int i = 0; i < legend.elementCount(); ++i) {
        if (QCPAbstractLegendItem* item = legend.item(i)) {
            item->setFont(font());
            widest = std::max(widest, static_cast<QCPLayoutElement*>(item)->minimumOuterSizeHint().width());
        }
    }
    // Filled column by column, so that a device's series stand together.
    const int columns = std::max(1, (width() - 40) / (widest + legend.columnSpacing() + 1));
    const auto count = static_cast<int>(chart_.series.size());
    legend.setWrap(std::max(1, (count + columns - 1) / columns));
    legend.setFillOrder(QCPLayoutGrid::foRowsFirst, true);
    legend.setBorderPen(Qt::NoPen);
    legend.setBrush(theme.surface);
    legend.setRowSpacing(0);
    // With dozens of series it would leave no room for the plot; hovering still names each.
    legend.setVisible(widest > 0 && legend.rowCount() <= 6);
    if (!legend.visible()) {
        legend.clearItems();
    }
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
    if (ys.empty()) {
        return;
    }
    const bool bars = has_bars();
    const auto [left, right] = std::ranges::minmax(xs);
    const auto [bottom, top] = std::ranges::minmax(ys);
    const QCPRange x = chart_.kind == ViewKind::timeline
                           ? QCPRange(0, 1.02 * right)
                           : padded(left, right, chart_.x.log, bars ? 0 : 0.04, bars ? 0.6 : 0.3);

    // A linear scale starts at zero, so that heights are in proportion. Bars need room for their figures.
    QCPRange y =
        chart_.y.log ? padded(bottom, top, true, 0.08, 0.5) : QCPRange(0, top * (bars ? 1.35 : 1.12));
    if (bars && chart_.y.log) {
        y = {bottom / 1.1, top * std::pow(std::max(top / bottom, 2.0), 0.55)};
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

void ChartPlot::show_menu(QPoint position) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction("&Reset view", this, &ChartPlot::reset_view);
    menu->addAction("&Copy image", this,
                    [this] { QGuiApplication::clipboard()->setPixmap(plot().toPixmap(0, 0, 2)); });
    menu->popup(plot().mapToGlobal(position));
}

} // namespace gpuwb::ui
