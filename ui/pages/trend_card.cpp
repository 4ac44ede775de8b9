#include "ui/pages/trend_card.hpp"

#include "core/fleet/trend_chart.hpp"
#include "core/fleet/trend_text.hpp"
#include "core/model/text.hpp"
#include "ui/models/library.hpp"
#include "ui/pages/plot_card.hpp"
#include "ui/plots/chart_plot.hpp"
#include "ui/style/widgets.hpp"

#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QTabBar>
#include <QVBoxLayout>

#include <span>

namespace gpuwb::ui {
namespace {

QString caption_of(const CardTrend& trend, const TrendSeries& series) {
    constexpr std::size_t most_of_a_kind = 3; // the latest
    std::vector<std::string> sentences;
    for (const TrendChange& change :
         std::span(series.changes).last(std::min(most_of_a_kind, series.changes.size()))) {
        sentences.push_back(describe(trend, series, change));
    }
    for (const std::size_t run :
         std::span(trend.driver_changes).last(std::min(most_of_a_kind, trend.driver_changes.size()))) {
        sentences.push_back(driver_change_text(trend, run));
    }
    sentences.emplace_back("Each mark is one run's median, and a hollow one was disturbed.");
    return qt(join(sentences, " "));
}

} // namespace

TrendCard::TrendCard(Library& library)
    : cards_(new QComboBox), verdict_(make_label("", "strong")),
      example_(make_button("Constructed example", "trend-example")),
      headlines_(make_tabs("headlines", "Headlines")), plot_(new PlotCard) {
    setObjectName("trends");
    verdict_->setObjectName("trend-verdict");
    cards_->setAccessibleName("Card");
    cards_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    cards_->setMaximumWidth(44 * fontMetrics().averageCharWidth());
    example_->setCheckable(true);
    auto* head = new QHBoxLayout;
    head->addWidget(cards_);
    head->addWidget(verdict_, 1);
    head->addWidget(example_);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(spacing);
    column->addLayout(head);
    column->addWidget(headlines_);
    column->addWidget(plot_, 1);

    connect(&model_, &FleetModel::changed, this, &TrendCard::show_cards);
    connect(&model_, &FleetModel::failed, &library, &Library::failed);
    connect(&library, &Library::history_changed, this, &TrendCard::read_sessions);
    connect(example_, &QPushButton::toggled, this, &TrendCard::read_sessions);
    connect(cards_, &QComboBox::activated, this, &TrendCard::show_card);
    connect(headlines_, &QTabBar::currentChanged, this, &TrendCard::show_headline);
    show_cards();
}

void TrendCard::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    read_sessions();
}

void TrendCard::read_sessions() {
    if (isVisible()) {
        example_->isChecked() ? model_.read(fleet_examples(), "The example") : model_.read_history();
    }
}

const CardTrend* TrendCard::trend() const {
    const int index = cards_->currentIndex();
    return index >= 0 && index < std::ssize(model_.trends()) ? &model_.trends()[index] : nullptr;
}

void TrendCard::show_cards() {
    const QString chosen = cards_->currentText();
    cards_->clear();
    for (const CardTrend& each : model_.trends()) {
        cards_->addItem(qt(each.label).simplified());
    }
    cards_->setCurrentIndex(std::max(0, cards_->findText(chosen)));
    cards_->setVisible(cards_->count() > 0);
    show_card();
}

void TrendCard::show_card() {
    const CardTrend* shown = trend();
    verdict_->setText(shown != nullptr ? qt(verdict(*shown)) : "");
    if (const QSignalBlocker not_the_users_choice(headlines_); shown != nullptr) {
        QStringList titles;
        for (const TrendSeries& series : shown->series) {
            titles << qt(series.latest.title +
                         (series.state > TrendState::steady ? ": " + state_text(series) : ""));
        }
        set_tabs(*headlines_, titles,
                 static_cast<int>(std::ranges::max_element(shown->series, {}, &TrendSeries::state) -
                                  shown->series.begin()));
    }
    headlines_->setVisible(shown != nullptr);
    show_headline();
}

void TrendCard::show_headline() {
    const CardTrend* shown = trend();
    plot_->plot().reset_view();
    if (shown == nullptr || shown->series.empty()) {
        plot_->show_chart({}, "Trend", "",
                          model_.source().isEmpty()
                              ? "Reading your history…"
                              : "No run has measured a card yet. Each health check adds a point.");
        return;
    }
    const TrendSeries& series = shown->series.at(
        std::clamp<int>(headlines_->currentIndex(), 0, static_cast<int>(shown->series.size()) - 1));
    plot_->show_chart(trend_chart(*shown, series), qt(series.latest.title) + " over time",
                      caption_of(*shown, series), {});
}

} // namespace gpuwb::ui
