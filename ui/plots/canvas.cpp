#include "ui/plots/canvas.hpp"

#include "ui/style/widgets.hpp"

#include <qcustomplot.h>

namespace gpuwb::ui {
namespace {

/// Round numbers with a unit: steps of 1, 2 and 5 on a linear axis and, as far as they fit, on a logarithmic
/// one.
class UnitTicker : public QCPAxisTicker {
public:
    UnitTicker(const QCPAxis& axis, Unit unit, bool log) : axis_(&axis), unit_(unit), log_(log) {}

protected:
    double getTickStep(const QCPRange& range) override {
        // Rounding the step can add half as many ticks again, and their labels must still fit.
        const QFontMetrics metrics(axis_->tickLabelFont());
        const int fitting =
            axis_->orientation() == Qt::Horizontal
                ? axis_->axisRect()->width() /
                      (metrics.horizontalAdvance(qt(format_quantity(range.upper, unit_))) * 3 / 2 + 12)
                : axis_->axisRect()->height() / (2 * metrics.height());
        double magnitude = 1;
        const double mantissa = getMantissa(range.size() / std::clamp(fitting, 2, 6), &magnitude);
        return magnitude * pickClosest(mantissa, {1, 2, 5, 10});
    }
    int getSubTickCount(double /*step*/) override { return 0; }
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/,
                         int /*precision*/) override {
        return qt(format_tick(tick, unit_));
    }
    QVector<double> createTickVector(double step, const QCPRange& range) override {
        const double decades = log_ ? std::log10(range.upper / range.lower) : 0;
        if (decades < 0.8 || !std::isfinite(decades)) {
            return QCPAxisTicker::createTickVector(step, range);
        }
        QVector<double> ticks;
        const auto first = static_cast<int>(std::floor(std::log10(range.lower)));
        for (int power = first; power <= first + static_cast<int>(decades) + 1; ++power) {
            for (const double factor : decades > 3 ? QVector<double>{1} : QVector<double>{1, 2, 5}) {
                ticks.append(factor * std::pow(10, power));
            }
        }
        return ticks;
    }

private:
    const QCPAxis* axis_;
    Unit unit_;
    bool log_;
};

/// The given labels, less those that would run into the one before.
class ThinnedTicker : public QCPAxisTickerText {
public:
    explicit ThinnedTicker(const QCPAxis& axis) : axis_(&axis) {}

protected:
    QVector<double> createTickVector(double step, const QCPRange& range) override {
        const QFontMetricsF metrics(axis_->tickLabelFont());
        const bool across = axis_->orientation() == Qt::Horizontal;
        QVector<double> kept;
        double taken_until = std::numeric_limits<double>::lowest();
        for (const double tick : QCPAxisTickerText::createTickVector(step, range)) {
            const double half =
                across ? metrics.horizontalAdvance(mTicks.value(tick)) / 2 + 5 : metrics.ascent() / 2;
            if (const double pixel = axis_->coordToPixel(tick) * axis_->pixelOrientation();
                pixel - half >= taken_until) {
                kept.append(tick);
                taken_until = pixel + half;
            }
        }
        return kept;
    }

private:
    const QCPAxis* axis_;
};

QSharedPointer<QCPAxisTicker> ticker_for(const QCPAxis& axis, const ChartAxis& description) {
    if (description.ticks.empty()) {
        return QSharedPointer<UnitTicker>::create(axis, description.unit, description.log);
    }
    const auto ticker = QSharedPointer<ThinnedTicker>::create(axis);
    for (const auto& [place, label] : description.ticks) {
        ticker->addTick(place, qt(label));
    }
    return ticker;
}

} // namespace

Canvas::Canvas() : plot_(new QCustomPlot) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(plot_);
    plot_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    plot_->setPlottingHint(QCP::phCacheLabels, false); // cached labels are blurred on scaled screens
}

QRect Canvas::data_area() const {
    return plot_->axisRect()->rect();
}

void Canvas::invalidate() {
    if (!isVisible()) {
        return;
    }
    const Theme theme = Theme::current();
    plot_->setBufferDevicePixelRatio(devicePixelRatioF());
    plot_->setBackground(theme.surface);
    plot_->clearItems();
    plot_->clearPlottables();
    draw(theme);
    // Margins depend on the ticks, and which ticks fit depends on the margins.
    plot_->plotLayout()->update(QCPLayoutElement::upPreparation);
    plot_->plotLayout()->update(QCPLayoutElement::upMargins);
    plot_->plotLayout()->update(QCPLayoutElement::upLayout);
    plot_->replot(QCustomPlot::rpQueuedRefresh);
}

void Canvas::style_axis(QCPAxis& axis, const ChartAxis& description, const Theme& theme) const {
    axis.setLabel(qt(description.label));
    axis.setLabelFont(font());
    axis.setLabelColor(theme.muted);
    axis.setTickLabelFont(font());
    axis.setTickLabelColor(theme.text);
    axis.setBasePen(QPen(theme.line));
    axis.setTickPen(Qt::NoPen);
    axis.setSubTicks(false);
    axis.grid()->setPen(QPen(with_alpha(theme.line, 150)));
    axis.grid()->setZeroLinePen(Qt::NoPen);
    axis.setScaleType(description.log ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    axis.setTicker(ticker_for(axis, description));
}

QCPItemText& Canvas::add_text(const QString& text, const QColor& color, Qt::Alignment alignment) {
    auto* item = new QCPItemText(plot_);
    item->setText(text);
    item->setFont(font());
    item->setColor(color);
    item->setPositionAlignment(alignment);
    item->setPadding({4, 1, 4, 1});
    return *item;
}

void Canvas::add_notice(const QString& text, const Theme& theme) {
    QCPItemPosition& position = *add_text(text, theme.muted, Qt::AlignCenter).position;
    position.setType(QCPItemPosition::ptViewportRatio);
    position.setCoords(0.5, 0.5);
}

void Canvas::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    invalidate();
}

void Canvas::resizeEvent(QResizeEvent* event) {
    QWidget::resizeEvent(event);
    invalidate();
}

} // namespace gpuwb::ui
