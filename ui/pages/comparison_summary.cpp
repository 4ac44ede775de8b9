#include "ui/pages/comparison_summary.hpp"

#include "core/fleet/fleet_text.hpp"
#include "core/views/comparison_text.hpp"
#include "core/views/comparison_views.hpp"
#include "core/views/verdicts.hpp"
#include "ui/pages/health_banners.hpp"
#include "ui/pages/plot_card.hpp"
#include "ui/style/widgets.hpp"

#include <QGridLayout>
#include <QLabel>

namespace gpuwb::ui {
namespace {

/// Its cells wrap, which those of a table view do not.
QWidget* differences_card(const Table& table) {
    QFrame* card = make_card();
    card->setObjectName("differences");
    auto* grid = new QGridLayout(card);
    grid->setVerticalSpacing(3);
    grid->setHorizontalSpacing(2 * spacing);
    for (int column = 0; column < std::ssize(table.columns); ++column) {
        grid->addWidget(make_label(qt(table.columns[column].title), "strong"), 0, column, Qt::AlignTop);
        grid->setColumnStretch(column, column == 0 ? 0 : 1);
        for (int row = 0; row < std::ssize(table.rows); ++row) {
            QLabel* cell = make_label(qt(table.rows[row].at(column).text), column == 0 ? "muted" : "");
            cell->setAlignment(Qt::AlignTop);
            grid->addWidget(cell, row + 1, column);
        }
    }
    if (table.rows.empty()) {
        grid->addWidget(make_label("Nothing that was recorded.", "muted"), 1, 0, 1, -1);
    }
    return card;
}

class Words : public RebuiltColumn {
public:
    explicit Words(const Comparer& comparer) : comparer_(&comparer) {
        setObjectName("comparison-words");
        connect(comparer_, &Comparer::changed, this, &RebuiltColumn::invalidate);
    }

private:
    void build(QVBoxLayout& column) override {
        const Compared& compared = *comparer_->compared();
        if (!compared.refusal.empty()) {
            column.addWidget(make_label(qt(as_sentence(compared.refusal).toStdString()), "figure"));
            return;
        }
        if (!compared.comparison) {
            column.addWidget(make_label(compared.candidates.size() >= 2
                                            ? "Tick two or more devices, or two traces."
                                        : compared.candidates.empty() ? "Add two or more sessions."
                                                                      : "Add something to compare this with.",
                                        "figure"));
            column.addWidget(
                make_label("Take an example, a kept run or a file, or drop files on this window. The "
                           "devices of the session on screen are offered too, and so are those of "
                           "every machine in a run.",
                           "muted"));
            return;
        }
        if (const std::vector<Health> verdicts = verdicts_of(compared.comparison->sides); !verdicts.empty()) {
            column.addWidget(small_health_banners(verdicts, 1, 2));
        }
        if (const std::string odd = odd_one_among(*compared.comparison); !odd.empty()) {
            column.insertWidget(0, make_label(qt(odd), "strong"));
        }
        column.addWidget(differences_card(differences_table(*compared.comparison)));
        QFrame* card = make_card();
        auto* inside = new QVBoxLayout(card);
        inside->addWidget(make_label(qt(verdict(*compared.comparison)), "strong"));
        for (const std::string& paragraph : sentences(*compared.comparison)) {
            inside->addWidget(make_label(qt(paragraph)));
        }
        column.addWidget(card);
    }

    const Comparer* comparer_;
};

} // namespace

ComparisonSummary::ComparisonSummary(const Comparer& comparer) {
    auto* ratios = new PlotCard;
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(spacing / 2);
    row->addWidget(new Words(comparer), 1);
    row->addWidget(ratios, 1);
    ratios->hide();
    connect(&comparer, &Comparer::changed, this, [&comparer, ratios] {
        const auto& comparison = comparer.compared()->comparison;
        ratios->setVisible(comparison.has_value());
        if (comparison) {
            ratios->show_chart(ratio_chart(*comparison), "Headline ratios", ratio_caption,
                               "No headline figure is common to them.");
        }
    });
}

} // namespace gpuwb::ui
