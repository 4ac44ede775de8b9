#include "ui/pages/plot_card.hpp"

#include "ui/pages/result_table.hpp"
#include "ui/plots/chart_plot.hpp"
#include "ui/style/widgets.hpp"

#include <QLabel>
#include <QVBoxLayout>

namespace gpuwb::ui {

PlotCard::PlotCard() : plot_(new ChartPlot), table_(new ResultTable), caption_(make_label("", "muted")) {
    setProperty("role", "card");
    plot_->setObjectName("plot");
    auto* column = new QVBoxLayout(this);
    column->addWidget(plot_, 1);
    column->addWidget(table_, 1);
    column->addWidget(caption_);
    table_->hide();
}

void PlotCard::show_chart(Chart chart, const QString& name, const QString& caption, const QString& if_empty) {
    caption_->setText(caption);
    plot_->setAccessibleName(name);
    plot_->set_chart(std::move(chart), if_empty);
    table_->hide();
    plot_->show();
}

void PlotCard::show_table(Table table, const QString& caption) {
    caption_->setText(caption);
    table_->set_table(std::move(table));
    plot_->hide();
    table_->show();
}

} // namespace gpuwb::ui
