#pragma once

#include "core/views/chart.hpp"
#include "core/views/table.hpp"

#include <QFrame>

class QLabel;
class QScrollArea;

namespace gpuwb::ui {

class ChartPlot;
class ResultTable;

/// A plot or a table, above its caption.
class PlotCard : public QFrame {
public:
    PlotCard();

    void show_chart(Chart chart, const QString& name, const QString& caption, const QString& if_empty);
    void show_table(Table table, const QString& caption);
    [[nodiscard]] ChartPlot& plot() const { return *plot_; }

private:
    ChartPlot* plot_;
    QScrollArea* scroller_; ///< For more bars than fit with their labels.
    ResultTable* table_;
    QLabel* caption_;
};

} // namespace gpuwb::ui
