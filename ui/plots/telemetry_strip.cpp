#include "ui/plots/telemetry_strip.hpp"

#include "ui/style/widgets.hpp"

#include <qcustomplot.h>

// The lanes share one plot: each is one unit high, and its readings are scaled into that.
namespace gpuwb::ui {
namespace {

constexpr double lane_fill = 0.85;

} // namespace

TelemetryStrip::TelemetryStrip() {
    plot().setAutoAddPlottableToLegend(false);
    connect(&plot(), &QCustomPlot::mouseMove, this, [this](QMouseEvent* event) {
        const QString text = qt(read_out(timeline_, plot().xAxis->pixelToCoord(event->pos().x())));
        QToolTip::showText(plot().mapToGlobal(event->pos()), tool_tip(text), &plot());
    });
}

void TelemetryStrip::set_timeline(Timeline timeline) {
    timeline_ = std::move(timeline);
    invalidate();
}

int TelemetryStrip::natural_height() const {
    return (2 * static_cast<int>(timeline_.lanes.size()) + 5) * (fontMetrics().height() + 2);
}

void TelemetryStrip::draw(const Theme& theme) {
    const auto lanes = static_cast<double>(timeline_.lanes.size());
    plot().axisRect()->setMinimumMargins({8, 2, fontMetrics().horizontalAdvance("peak 0000 MHz") + 16, 2});
    ChartAxis names;
    ChartAxis figures;
    double floor = lanes;
    for (const Lane& lane : timeline_.lanes) {
        floor -= 1;
        names.ticks[floor + lane_fill / 2] = lane.title;
        figures.ticks[floor + lane_fill / 2] =
            timeline_.live ? "now " + lane.text(lane.latest) : "peak " + lane.text(lane.peak);
        draw_lane(lane, floor, theme);
    }
    style_axis(*plot().xAxis, {.unit = Unit::seconds}, theme);
    style_axis(*plot().yAxis, names, theme);
    style_axis(*plot().yAxis2, figures, theme);
    for (QCPAxis* axis : {plot().xAxis, plot().yAxis, plot().yAxis2}) {
        axis->setVisible(!timeline_.lanes.empty());
        axis->grid()->setVisible(false);
    }
    if (timeline_.lanes.empty()) {
        add_notice("Clock, power, temperature and other programs' load appear here.", theme);
        return;
    }

    // A line of text stays free above the lanes, and another each for loads and findings to name.
    const double line_pixels = fontMetrics().height() + 2;
    const double lines = 1 + (timeline_.loads.empty() ? 0 : 1) + (timeline_.findings.empty() ? 0 : 1);
    const double line = lanes * line_pixels / std::max(height() - (lines + 1.5) * line_pixels, line_pixels);
    plot().xAxis->setRange(timeline_.span.begin_s, timeline_.span.end_s);
    plot().yAxis->setRange(-0.05, lanes + lines * line);
    plot().yAxis2->setRange(plot().yAxis->range());
    for (const Band& band : timeline_.tests) {
        shade(band.span, lanes + lines * line, with_alpha(theme.device(band.device.value_or(0)), 22));
    }
    for (const Band& band : timeline_.findings) {
        shade(band.span, lanes, with_alpha(theme.warning, 55));
    }
    const double loads_at = lanes + (lines - 2) * line;
    for (const Band& band : timeline_.loads) {
        auto* bar = new QCPItemLine(&plot());
        bar->start->setCoords(band.span.begin_s, loads_at);
        bar->end->setCoords(band.span.end_s, loads_at);
        bar->setPen(QPen(theme.text, 2));
    }
    draw_labels(timeline_.loads, loads_at, theme.text, false);
    draw_labels(timeline_.tests, lanes + (lines - 1) * line, theme.muted, true);
    draw_labels(timeline_.findings, lanes, theme.warning, false);
}

void TelemetryStrip::draw_lane(const Lane& lane, double floor, const Theme& theme) {
    auto* base = new QCPItemStraightLine(&plot());
    base->point1->setCoords(0, floor);
    base->point2->setCoords(1, floor);
    base->setPen(QPen(theme.line));
    for (const Trace& trace : lane.traces) {
        QVector<double> heights;
        for (const double value : trace.values) {
            heights.append(floor + lane_fill * value / lane.top);
        }
        QCPGraph* graph = plot().addGraph();
        graph->setData({trace.times_s.begin(), trace.times_s.end()}, heights, true);
        // A pen that is wider than a pixel is slow, so only a slide's short trace gets one.
        graph->setPen(QPen(trace.device ? theme.device(*trace.device) : theme.text,
                           scale() > 1.2 && heights.size() <= 1000 ? 1.5 * scale() : 1));
    }
}

void TelemetryStrip::shade(Span span, double top, const QColor& color) {
    auto* area = new QCPItemRect(&plot());
    area->setLayer("grid");
    area->topLeft->setCoords(span.begin_s, top);
    area->bottomRight->setCoords(span.end_s, 0);
    area->setPen(Qt::NoPen);
    area->setBrush(color);
}

void TelemetryStrip::draw_labels(const std::vector<Band>& bands, double height, const QColor& color,
                                 bool only_inside) {
    const double pixels_per_s =
        std::max(1, width() - 2 * fontMetrics().horizontalAdvance("peak 0000 MHz") - 32) /
        plot().xAxis->range().size();
    double free_from_s = std::numeric_limits<double>::lowest();
    for (const Band& band : bands) {
        const double needed_s = (fontMetrics().horizontalAdvance(plain(band.label)) + 16) / pixels_per_s;
        // A label that would run into the one before moves along, as long as it stays beside its band.
        const double at_s = std::max({timeline_.span.begin_s, free_from_s,
                                      std::min(band.span.begin_s, timeline_.span.end_s - needed_s)});
        if (only_inside ? needed_s > band.span.length_s()
                        : at_s > band.span.end_s || at_s + needed_s > timeline_.span.end_s * 1.001) {
            continue;
        }
        add_text(plain(band.label), color, Qt::AlignLeft | Qt::AlignBottom).position->setCoords(at_s, height);
        free_from_s = at_s + needed_s;
    }
}

} // namespace gpuwb::ui
