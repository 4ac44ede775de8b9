#include "ui/pages/overview_page.hpp"

#include "core/experiments/catalogue.hpp"
#include "core/model/text.hpp"
#include "core/views/headlines.hpp"
#include "core/views/product_list.hpp"
#include "core/views/readings.hpp"
#include "core/views/verdicts.hpp"
#include "ui/pages/dialogs.hpp"
#include "ui/pages/headline_tiles.hpp"
#include "ui/pages/health_banners.hpp"
#include "ui/pages/plot_card.hpp"
#include "ui/pages/readings_cards.hpp"
#include "ui/pages/sensors_page.hpp"
#include "ui/pages/soak_menu.hpp"
#include "ui/plots/chart_plot.hpp"
#include "ui/plots/split_bars.hpp"
#include "ui/style/theme.hpp"

#include <QGridLayout>
#include <QLabel>
#include <QMenu>
#include <QPushButton>

#include <algorithm>
#include <cmath>
#include <utility>

namespace gpuwb::ui {
namespace {

QWidget* devices_card(const QString& title, const std::vector<DeviceInfo>& devices,
                      const std::vector<Problem>& problems, double scale) {
    const Theme theme = Theme::current();
    QFrame* card = make_card();
    auto* grid = new QGridLayout(card);
    grid->setVerticalSpacing(2);
    grid->setColumnStretch(1, 1);
    grid->addWidget(make_label(title, "strong", scale), 0, 0, 1, 2);
    const auto add_entry = [&](const QColor& color, const std::string& first, const std::string& second) {
        const int row = grid->rowCount() + 1;
        grid->setRowMinimumHeight(row - 1, 4);
        grid->addWidget(make_swatch(color), row, 0);
        grid->addWidget(make_label(qt(first), "", scale), row, 1);
        grid->addWidget(make_label(qt(second), "muted", scale), row + 1, 1);
    };
    for (std::size_t i = 0; i < devices.size(); ++i) {
        add_entry(theme.device(i), devices[i].id + ": " + devices[i].name, describe(devices[i]));
    }
    for (const Problem& problem : problems) {
        add_entry(theme.line, problem.backend + ": " + problem.reason, problem.remedy);
    }
    return card;
}

/// The notes, when and where it was measured, the devices that were measured, and those that were missing.
QString origin_of(const Session& session) {
    QStringList lines{qt(session.notes),
                      "Measured " + local_time(session.started) + " on " + qt(describe(session.host))};
    std::vector<std::pair<std::string, std::vector<std::string>>> ids_by_model;
    const std::vector<std::string> measured = measured_devices(session);
    for (const DeviceInfo& device : session.devices) {
        if (std::ranges::count(measured, device.id) == 0) {
            continue;
        }
        const std::string model = device.name + "; " + describe(device);
        auto same = std::ranges::find_if(ids_by_model, [&](const auto& each) { return each.first == model; });
        if (same == ids_by_model.end()) {
            same = ids_by_model.emplace(same, model, std::vector<std::string>{});
        }
        same->second.push_back(device.id);
    }
    for (const auto& [model, ids] : ids_by_model) {
        lines << qt(join(ids) + ": " + model);
    }
    for (const Problem& problem : session.problems) {
        lines << qt(problem.backend + ": " + problem.reason + ". " + problem.remedy);
    }
    return lines.join('\n').trimmed();
}

/// It follows the sensors by itself, so that the page's button keeps the focus.
QWidget* quiet_card(const LiveSensors& sensors, double scale) {
    QFrame* card = make_card();
    auto* column = new QVBoxLayout(card);
    column->setSpacing(2);
    QLabel* sentence = make_label("", "strong", scale);
    QLabel* readings = make_label("", "muted", scale);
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

OverviewPage::OverviewPage(Workbench& workbench, const Library& library,
                           std::function<void(const QStringList&)> compare,
                           std::function<void()> show_program, std::function<void()> show_example_fleet)
    : workbench_(&workbench), library_(&library), compare_(std::move(compare)),
      show_program_(std::move(show_program)), show_example_fleet_(std::move(show_example_fleet)) {
    connect(library_, &Library::examples_changed, this, &RebuiltColumn::invalidate);
    setObjectName("overview");
    connect(workbench_, &Workbench::results_changed, this,
            [this] { invalidate_within(workbench_->unfinished() ? 650 : 0); });
    connect(workbench_, &Workbench::session_replaced, this, &RebuiltColumn::invalidate);
    connect(workbench_, &Workbench::state_changed, this, &RebuiltColumn::invalidate);
}

void OverviewPage::build(QVBoxLayout& column) {
    workbench_->has_session() ? add_results(column) : add_welcome(column);
}

void OverviewPage::resizeEvent(QResizeEvent* event) {
    RebuiltColumn::resizeEvent(event);
    // The text has its usual size in a window of 1280x720, and grows in steps of a tenth.
    const double line = fontMetrics().height();
    const double room = std::min(width() / (60 * line), height() / (42 * line));
    const double scale = std::clamp(std::floor(10 * room) / 10, 1.0, 2.5);
    const int columns = std::clamp(static_cast<int>(width() / (14 * line * scale)), 1, 4);
    if (card_columns_ != columns || scale_ != scale) {
        card_columns_ = columns;
        scale_ = scale;
        invalidate();
    }
}

void OverviewPage::add_welcome(QVBoxLayout& column) {
    column.addWidget(make_label("Is this card healthy?", "title", 1.3 * scale_));
    column.addWidget(
        make_label("A health check takes seconds. It compares each card's memory, arithmetic, link "
                   "and clock with what its hardware allows.",
                   "", scale_));
    QPushButton* check = make_button("Check health", "check-all", "primary");
    check->setEnabled(workbench_->can_check());
    connect(check, &QPushButton::clicked, workbench_, &Workbench::check);
    QPushButton* run = make_button("Run tests", "run-all");
    run->setEnabled(workbench_->can_run());
    connect(run, &QPushButton::clicked, this, [this] { workbench_->run(); });
    QPushButton* trace = make_button("Trace my program", "trace-mine");
    trace->setToolTip("Finds out why a program of yours is slow.");
    connect(trace, &QPushButton::clicked, this, show_program_);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(enlarged(check, 1.2 * scale_));
    buttons->addWidget(enlarged(make_soak_button("soak-all", *workbench_), 1.2 * scale_));
    buttons->addWidget(enlarged(run, 1.2 * scale_));
    buttons->addWidget(enlarged(trace, 1.2 * scale_));
    buttons->addStretch();
    column.addLayout(buttons);

    QStringList questions{"Run tests goes further, and plots the answers to these questions:"};
    for (const Experiment& experiment : catalogue()) {
        if (!experiment.on_request) {
            questions << qt("•  " + experiment.question);
        }
    }
    column.addWidget(make_label(questions.join('\n'), "muted", scale_));

    auto* machines = new QVBoxLayout;
    machines->addWidget(quiet_card(workbench_->sensors(), scale_));
    for (const Machine& machine : workbench_->setup().machines()) {
        const QString place = machine.name().empty() ? "" : " on " + qt(machine.name());
        const Inventory found = machine.inventory.value_or(Inventory{});
        machines->addWidget(devices_card(!machine.inventory      ? "Looking for devices" + place + "…"
                                         : found.devices.empty() ? "No device was found"
                                                                 : "Devices" + place,
                                         found.devices, found.problems, scale_));
    }
    machines->addStretch();
    auto* cards = new QBoxLayout(card_columns_ > 2 ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
    cards->addLayout(machines, 1);
    cards->addWidget(examples_card(), 1);
    column.addLayout(cards);
}

QWidget* OverviewPage::examples_card() {
    QFrame* card = make_card();
    auto* column = new QVBoxLayout(card);
    column->addWidget(make_label("Or look at an example", "strong", scale_));
    const auto add_entry = [&](const QString& text, const char* name, const std::function<void()>& show) {
        QPushButton* entry = make_button(button_text(text), name, "entry");
        connect(entry, &QPushButton::clicked, this, show);
        column->addWidget(enlarged(entry, scale_));
    };
    add_entry(demo_title, "demo", [this] { compare_(demo_examples()); });
    for (const Example& example : library_->examples()) {
        add_entry(example.title, "example", [this, path = example.path] { workbench_->open(path); });
    }
    add_entry(example_fleet_title, "fleet-example", show_example_fleet_);
    column->addStretch();
    return card;
}

void OverviewPage::add_verdict(QVBoxLayout& column) {
    const Session& session = workbench_->session();
    const Diagnosis& diagnosis = workbench_->diagnosis();
    if (!session.title.empty()) {
        column.addWidget(make_label(qt(session.title), "figure", scale_));
    }
    const std::vector<Health> verdicts = verdicts_of(session, diagnosis);
    if (workbench_->unfinished() && !workbench_->tracing()) {
        column.addWidget(measuring_banner(scale_));
    } else if (!verdicts.empty()) {
        column.addWidget(health_banners(verdicts, scale_));
    }
    const bool stands_alone = verdicts.empty() && !workbench_->unfinished();
    QLabel* account = make_label(qt(workbench_->account()), stands_alone ? "figure" : "strong", scale_);
    account->setObjectName("account");
    column.addWidget(account);
}

void OverviewPage::add_tiles(QVBoxLayout& column) {
    std::vector<HeadlineCard> cards = headlines(workbench_->session(), workbench_->diagnosis());
    if (workbench_->unfinished()) { // a later point or a second attempt may yet take a figure's place
        for (HeadlineCard& card : cards) {
            for (Figure& figure : card.figures) {
                figure.standing = Standing::unjudged;
            }
        }
    }
    // Several rows of tiles take up the page's spare height.
    column.addLayout(headline_tiles(cards, card_columns_, scale_),
                     std::ssize(cards) > card_columns_ ? 1000 : 0);
}

QLayout* OverviewPage::session_buttons() {
    const Session& session = workbench_->session();
    QPushButton* compare = make_menu_button("Compare with an example", "compare-with");
    for (const Example& example : library_->examples()) {
        if (example.path != workbench_->file()) {
            compare->menu()->addAction(button_text(example.title), this,
                                       [this, path = example.path] { compare_({path}); });
        }
    }
    QPushButton* replay = make_button("Replay", "replay");
    replay->setToolTip("Shows the session again at the pace at which it was measured.");
    QPushButton* notes = make_button("Title and notes…", "describe");
    compare->setEnabled(session.count(Status::ok) > 0);
    replay->setEnabled(workbench_->can_replay());
    notes->setEnabled(workbench_->idle());
    connect(replay, &QPushButton::clicked, workbench_, &Workbench::replay);
    connect(notes, &QPushButton::clicked, this, [this] { ask_for_title_and_notes(window(), *workbench_); });
    auto* row = new QHBoxLayout;
    for (QPushButton* button : {compare, replay, notes}) {
        row->addWidget(button);
    }
    if (session.kind() == SessionKind::watch) { // it has no points
        compare->hide();
        replay->hide();
    }
    row->addStretch();
    return row;
}

void OverviewPage::add_program(QVBoxLayout& column) {
    const Session& session = workbench_->session();
    if (session.trace && has_work(*session.trace)) {
        auto* split = new SplitBars;
        split->set_bars({{.breakdown = breakdown_of(*session.trace)}});
        column.addWidget(enlarged(split, scale_));
    }
    QPushButton* timeline = make_button("Show the timeline", "show-timeline");
    connect(timeline, &QPushButton::clicked, this, show_program_);
    auto* row = new QHBoxLayout;
    row->addWidget(timeline);
    row->addWidget(make_label(qt(session.watch_command_line()), "muted"), 1);
    column.addLayout(row);
    column.addLayout(readings_cards(session, card_columns_ > 2 ? 2 : 1));
}

void OverviewPage::add_list(QVBoxLayout& column) {
    const Session& session = workbench_->session();
    const std::vector<std::string> summaries = list_summaries(session);
    if (summaries.empty()) {
        return;
    }
    column.addWidget(
        make_label(qt(summaries.front() + " The GEMM page has more on each product."), "", scale_));
    Chart bars = list_chart(layers_of(session, workbench_->diagnosis()));
    if (bars.series.empty()) {
        return;
    }
    const View& view = gemm_view(ViewKind::list_bars);
    const QString caption = qt(caption_of(view, bars));
    auto* card = new PlotCard;
    enlarged(&card->plot(), scale_);
    card->show_chart(std::move(bars), qt(view.title), caption, "");
    card->setMinimumHeight(14 * card->plot().fontMetrics().height()); // a longer list scrolls within it
    column.addWidget(card, 1000);
}

void OverviewPage::add_results(QVBoxLayout& column) {
    const Session& session = workbench_->session();
    add_verdict(column);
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

    if (!workbench_->unfinished()) {
        add_list(column);
    }
    add_tiles(column);
    if (session.kind() == SessionKind::watch) {
        add_program(column);
    }
    if (!workbench_->unfinished()) {
        column.addLayout(session_buttons());
    }
    column.addWidget(make_label(origin_of(session), "muted"));
}

} // namespace gpuwb::ui
