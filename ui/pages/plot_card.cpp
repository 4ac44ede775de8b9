#include "ui/pages/plot_card.hpp"

#include "ui/pages/result_table.hpp"
#include "ui/plots/chart_plot.hpp"
#include "ui/style/widgets.hpp"

#include <QLabel>
#include <QVBoxLayout>

namespace gpuwb::ui {

PlotCard::PlotCard()
    : plot_(new ChartPlot), scroller_(new QScrollArea), table_(new ResultTable),
      caption_(make_label("", "muted")) {
    setProperty("role", "card");
    plot_->setObjectName("plot");
    scroller_->setFrameShape(QFrame::NoFrame);
    scroller_->setFocusPolicy(Qt::NoFocus);
    scroller_->setWidgetResizable(true);
    scroller_->setWidget(plot_);
    auto* column = new QVBoxLayout(this);
    column->addWidget(scroller_, 1);
    column->addWidget(table_, 1);
    column->addWidget(caption_);
    table_->hide();
}

void PlotCard::show_chart(Chart chart, const QString& name, const QString& caption, const QString& if_empty) {
    caption_->setText(caption);
    plot_->setAccessibleName(name);
    plot_->set_chart(std::move(chart), if_empty);
    constexpr int most_height = 8000; // beyond that the labels shrink
    plot_->setMinimumHeight(std::min(plot_->least_height(), most_height));
    table_->hide();
    scroller_->show();
}

void PlotCard::show_table(Table table, const QString& caption) {
    caption_->setText(caption);
    table_->set_table(std::move(table));
    scroller_->hide();
    table_->show();
}

} // namespace gpuwb::ui
