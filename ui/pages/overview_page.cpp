#include "ui/pages/overview_page.hpp"

#include "core/experiments/catalogue.hpp"
#include "core/model/text.hpp"
#include "core/views/headlines.hpp"
#include "core/views/readings.hpp"
#include "ui/pages/readings_cards.hpp"
#include "ui/pages/sensors_page.hpp"
#include "ui/style/theme.hpp"

#include <QDateTime>
#include <QGridLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

namespace gpuwb::ui {
namespace {

QWidget* share_bar(double share, const QColor& color, const Theme& theme) {
    auto* bar = new QProgressBar;
    bar->setAccessibleName("Share of the hardware's limit");
    bar->setValue(static_cast<int>(std::lround(100 * share)));
    bar->setTextVisible(false);
    bar->setFixedHeight(4);
    bar->setStyleSheet(
        QString("QProgressBar { border: none; background: %1; } QProgressBar::chunk { background: %2; }")
            .arg(theme.line.name(), color.name()));
    return bar;
}

void add_figure(QVBoxLayout& column, const Figure& figure, const Theme& theme) {
    QLabel* value = make_label(qt(figure.value), "figure");
    value->setWordWrap(false);
    auto* row = new QHBoxLayout;
    row->setSpacing(6);
    row->addWidget(make_swatch(theme.device(figure.device)));
    row->addWidget(make_label(qt(figure.device_label)), 1);
    row->addWidget(value);
    column.addSpacing(4);
    column.addLayout(row);
    if (figure.share_of_limit) {
        column.addWidget(share_bar(*figure.share_of_limit, theme.device(figure.device), theme));
    }
    column.addWidget(make_label(qt(figure.conditions), "muted"));
    if (!figure.flags.empty()) {
        column.addWidget(make_label(qt("Flagged: " + join(figure.flags)), "warning"));
    }
}

QWidget* headline_card(const HeadlineCard& headline, const Theme& theme) {
    QFrame* card = make_card();
    auto* column = new QVBoxLayout(card);
    column->setSpacing(1);
    column->addWidget(make_label(qt(headline.title), "strong"));
    for (const Figure& figure : headline.figures) {
        add_figure(*column, figure, theme);
    }
    column->addStretch();
    return card;
}

QWidget* devices_card(const QString& title, const std::vector<DeviceInfo>& devices,
                      const std::vector<Problem>& problems) {
    const Theme theme = Theme::current();
    QFrame* card = make_card();
    auto* grid = new QGridLayout(card);
    grid->setVerticalSpacing(2);
    grid->setColumnStretch(1, 1);
    grid->addWidget(make_label(title, "strong"), 0, 0, 1, 2);
    const auto add_entry = [&](const QColor& color, const std::string& first, const std::string& second) {
        const int row = grid->rowCount() + 1;
        grid->setRowMinimumHeight(row - 1, 4);
        grid->addWidget(make_swatch(color), row, 0);
        grid->addWidget(make_label(qt(first)), row, 1);
        grid->addWidget(make_label(qt(second), "muted"), row + 1, 1);
    };
    for (std::size_t i = 0; i < devices.size(); ++i) {
        add_entry(theme.device(i), devices[i].id + ": " + devices[i].name, describe(devices[i]));
    }
    for (const Problem& problem : problems) {
        add_entry(theme.line, problem.backend + ": " + problem.reason, problem.remedy);
    }
    return card;
}

/// It follows the sensors by itself, so that the page's button keeps the focus.
QWidget* quiet_card(const LiveSensors& sensors) {
    QFrame* card = make_card();
    auto* column = new QVBoxLayout(card);
    column->setSpacing(2);
    QLabel* sentence = make_label("", "strong");
    QLabel* readings = make_label("", "muted");
    column->addWidget(sentence);
    column->addWidget(readings);
    const auto fill = [&sensors, sentence, readings] {
        sentence->setText(live_verdict(sensors));
        readings->setText(capitalised(qt(readings_line(sensors.session()))));
    };
    QObject::connect(&sensors, &LiveSensors::changed, card, fill);
    fill();
    return card;
}

} // namespace

OverviewPage::OverviewPage(Workbench& workbench) : workbench_(&workbench) {
    setObjectName("overview");
    connect(workbench_, &Workbench::results_changed, this, &RebuiltColumn::invalidate);
    connect(workbench_, &Workbench::state_changed, this, &RebuiltColumn::invalidate);
}

void OverviewPage::build(QVBoxLayout& column) {
    workbench_->has_session() ? add_results(column) : add_welcome(column);
}

void OverviewPage::resizeEvent(QResizeEvent* event) {
    RebuiltColumn::resizeEvent(event);
    const int columns = std::clamp(width() / (fontMetrics().averageCharWidth() * 40), 1, 4);
    if (std::exchange(card_columns_, columns) != columns) {
        invalidate();
    }
}

void OverviewPage::add_welcome(QVBoxLayout& column) {
    column.addWidget(make_label("What does this hardware really do?", "title"));
    column.addWidget(make_label("A run asks each device these questions. Every answer is verified, and "
                                "sensors watch for what would distort it.",
                                "muted"));
    for (const Experiment& experiment : catalogue()) {
        if (!experiment.on_request) {
            column.addWidget(make_label(qt("•  " + experiment.question)));
        }
    }
    QPushButton* run = make_button("Run these tests", "run-all", "primary");
    run->setEnabled(workbench_->readiness().can_start);
    connect(run, &QPushButton::clicked, this, [this] { workbench_->run(); });
    column.addWidget(run, 0, Qt::AlignLeft);
    column.addSpacing(spacing);
    column.addWidget(quiet_card(workbench_->sensors()));

    const auto& inventory = workbench_->inventory();
    column.addWidget(inventory ? devices_card(inventory->devices.empty() ? "No device was found" : "Devices",
                                              inventory->devices, inventory->problems)
                               : devices_card("Looking for devices…", {}, {}));
}

void OverviewPage::add_results(QVBoxLayout& column) const {
    const Session& session = workbench_->session();
    QLabel* sentence = make_label(qt(verdict(session, workbench_->diagnosis())), "figure");
    sentence->setObjectName("verdict");
    column.addWidget(sentence);
    // One example of each; the tests' tables list them all.
    const auto failed = std::ranges::find_if(session.results, is_failure, &Result::status);
    const auto unsupported = std::ranges::find(session.results, Status::unsupported, &Result::status);
    for (const auto& result : {failed, unsupported}) {
        if (result != session.results.end()) {
            const std::string text = result->point.test + " on " + session.label_of(result->point.device) +
                                     ", " + std::string(name_of(result->status)) + ": " +
                                     result->reason.value_or("");
            column.addWidget(make_label(qt(text), result == failed ? "bad" : "muted"));
        }
    }

    const Theme theme = Theme::current();
    auto* grid = new QGridLayout;
    column.addLayout(grid);
    int place = 0;
    for (const HeadlineCard& headline : headlines(session, workbench_->diagnosis())) {
        grid->addWidget(headline_card(headline, theme), place / card_columns_, place % card_columns_);
        ++place;
    }
    for (int i = 0; i < card_columns_; ++i) {
        grid->setColumnStretch(i, 1);
    }
    if (session.watch) {
        column.addWidget(make_label(qt("gpuwb watch -- " + shell_words(session.watch->command)), "muted"));
        column.addLayout(readings_cards(session, card_columns_ > 2 ? 2 : 1));
    } else {
        column.addWidget(devices_card("Devices", session.devices, session.problems));
    }
    const QString started = QDateTime::fromString(qt(session.started), Qt::ISODate)
                                .toLocalTime()
                                .toString("yyyy-MM-dd 'at' HH:mm t");
    column.addWidget(make_label("Measured " + started + " on " + qt(describe(session.host)), "muted"));
}

} // namespace gpuwb::ui
