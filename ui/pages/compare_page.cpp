#include "ui/pages/compare_page.hpp"

#include "core/experiments/catalogue.hpp"
#include "core/model/text.hpp"
#include "core/views/comparison_views.hpp"
#include "core/views/slides.hpp"
#include "ui/pages/comparison_summary.hpp"
#include "ui/pages/plot_card.hpp"
#include "ui/pages/trace_changes.hpp"
#include "ui/plots/chart_plot.hpp"
#include "ui/style/file_dialogs.hpp"
#include "ui/style/widgets.hpp"

#include <QComboBox>
#include <QLabel>
#include <QListWidget>
#include <QMenu>
#include <QPushButton>
#include <QTabBar>
#include <QVBoxLayout>

namespace gpuwb::ui {
namespace {

void fill_with_history(QMenu& menu, const Library& library, Comparer& comparer) {
    constexpr int most_runs = 12;
    for (const HistoryEntry& entry : library.history()) {
        if (menu.actions().size() < most_runs && entry.problem.empty()) {
            menu.addAction(
                button_text(local_time(entry.started) + "  " +
                            shortened(qt(entry.title.empty() ? join(entry.devices) + ": " + join(entry.tests)
                                                             : entry.title),
                                      80)),
                &comparer, [&comparer, path = QString::fromStdString(entry.file)] { comparer.add({path}); });
        }
    }
    if (menu.isEmpty()) {
        menu.addAction("No run has been kept yet")->setEnabled(false);
    }
}

} // namespace

ComparePage::ComparePage(Comparer& comparer, Library& library)
    : comparer_(&comparer), clear_(make_button("Clear", "clear")), candidates_(new QListWidget),
      reference_row_(new QWidget), reference_(new QComboBox), tests_(make_tabs("tests", "Tests")),
      views_(make_tabs("views", "Views")), summary_(new ComparisonSummary(comparer)),
      trace_changes_(new TraceChanges(comparer)), card_(new PlotCard) {
    setObjectName("compare");
    candidates_->setObjectName("candidates");
    candidates_->setAccessibleName("Devices to compare");
    candidates_->setProperty("role", "chips");
    candidates_->setFlow(QListView::LeftToRight);
    candidates_->setIconSize({10, 10});
    candidates_->setWrapping(true);
    candidates_->setResizeMode(QListView::Adjust);
    candidates_->setSelectionMode(QAbstractItemView::NoSelection);
    candidates_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    reference_->setObjectName("reference");
    reference_->setAccessibleName("The device that the others are compared with");
    reference_->setIconSize({10, 10});
    reference_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    reference_->setMaximumWidth(40 * fontMetrics().averageCharWidth());

    auto* tabs = new QHBoxLayout(reference_row_);
    tabs->setContentsMargins(0, 0, 0, 0);
    tabs->addWidget(tests_, 1);
    tabs->addWidget(new QLabel("Baseline"));
    tabs->addWidget(reference_);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(spacing);
    column->addLayout(make_head(library));
    column->addWidget(candidates_);
    column->addWidget(reference_row_);
    column->addWidget(views_);
    column->addWidget(summary_, 1);
    column->addWidget(trace_changes_, 1);
    column->addWidget(card_, 1);

    connect(candidates_, &QListWidget::itemChanged, this, [this](const QListWidgetItem* item) {
        comparer_->choose(item->data(Qt::UserRole).toString().toStdString(),
                          item->checkState() == Qt::Checked);
    });
    connect(reference_, &QComboBox::activated, this,
            [this] { comparer_->set_reference(reference_->currentData().toString().toStdString()); });
    for (const QTabBar* bar : {tests_, views_}) {
        connect(bar, &QTabBar::currentChanged, this, [this] {
            card_->plot().reset_view();
            show_test();
        });
    }
    connect(comparer_, &Comparer::outdated, this, [this] {
        if (isVisible()) {
            comparer_->refresh();
        }
    });
    connect(comparer_, &Comparer::changed, this, [this] {
        show_candidates();
        show_tests();
    });
    show_candidates();
    show_tests();
}

QLayout* ComparePage::make_head(Library& library) {
    QPushButton* files = make_button("Add files…", "add-files");
    QPushButton* examples = make_menu_button("Add an example", "add-example");
    QPushButton* runs = make_menu_button("Add a kept run", "add-run");
    connect(files, &QPushButton::clicked, this, [this] {
        ask_for_sessions(window(), "Sessions to compare", true,
                         [this](const QStringList& paths) { comparer_->add(paths); });
    });
    connect(examples->menu(), &QMenu::aboutToShow, this, [this, &library, menu = examples->menu()] {
        menu->clear();
        for (const Example& example : library.examples()) {
            menu->addAction(button_text(example.title), this,
                            [this, path = example.path] { comparer_->add({path}); });
        }
    });
    connect(runs->menu(), &QMenu::aboutToShow, this, [this, &library, menu = runs->menu()] {
        menu->clear();
        fill_with_history(*menu, library, *comparer_);
    });
    connect(clear_, &QPushButton::clicked, comparer_, &Comparer::clear);
    clear_->setToolTip("Takes the added sessions off this page.");

    auto* head = new QHBoxLayout;
    head->addWidget(make_label("How do they differ?", "title"), 1);
    for (QPushButton* button : {files, examples, runs, clear_}) {
        head->addWidget(button);
    }
    return head;
}

void ComparePage::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    comparer_->refresh();
}

void ComparePage::resizeEvent(QResizeEvent* event) {
    QWidget::resizeEvent(event);
    show_candidates();
}

void ComparePage::show_candidates() {
    const Compared& compared = *comparer_->compared();
    const Theme theme = Theme::current();
    const QSignalBlocker not_the_users_choice(candidates_);
    const int focused = candidates_->currentRow();
    candidates_->clear();
    reference_->clear();
    for (const Candidate& candidate : compared.candidates) {
        const Session& session = *candidate.side.session;
        const QIcon dot = session.trace ? QIcon() : dot_icon(theme.device(candidate.side.colour));
        const QString label = qt(candidate.side.label).simplified();
        auto* item = new QListWidgetItem(dot, label, candidates_);
        item->setData(Qt::UserRole, qt(candidate.key));
        item->setCheckState(candidate.chosen ? Qt::Checked : Qt::Unchecked);
        item->setForeground(candidate.chosen ? theme.text : theme.muted);
        item->setToolTip(tool_tip((qt(session.title) + "\nMeasured " + local_time(session.started) + " on " +
                                   qt(describe(session.host)))
                                      .trimmed()));
        if (candidate.chosen) {
            reference_->addItem(dot, label, qt(candidate.key));
        }
    }
    candidates_->setCurrentRow(focused);
    reference_->setCurrentIndex(reference_->findData(qt(compared.reference)));
    clear_->setEnabled(comparer_->has_added());

    // As high as its rows, up to three.
    candidates_->setVisible(candidates_->count() > 0);
    candidates_->doItemsLayout();
    const QRect first = candidates_->visualItemRect(candidates_->item(0));
    const QRect last = candidates_->visualItemRect(candidates_->item(candidates_->count() - 1));
    candidates_->setFixedHeight(std::min(last.bottom() - first.top() + 1, 3 * first.height()) + 2);
}

void ComparePage::show_tests() {
    const auto& comparison = comparer_->compared()->comparison;
    QStringList titles{"Summary"};
    for (const std::string& test : comparison ? tests_in(*comparison) : std::vector<std::string>{}) {
        const Experiment* experiment = find_experiment(test);
        titles << qt(experiment != nullptr ? experiment->title : test);
    }
    set_tabs(*tests_, titles);
    reference_row_->setVisible(comparison || comparer_->compared()->traces);
    show_test();
}

void ComparePage::show_test() {
    const auto& comparison = comparer_->compared()->comparison;
    const bool is_summary = !comparison || tests_->currentIndex() == 0;
    const bool of_traces = comparer_->compared()->traces.has_value();
    summary_->setVisible(is_summary && !of_traces);
    trace_changes_->setVisible(of_traces);
    views_->setVisible(!is_summary);
    card_->setVisible(!is_summary);
    if (!comparison || is_summary) {
        return;
    }
    const std::string test = tests_in(*comparison).at(tests_->currentIndex() - 1);
    std::vector<Slide> plotted = slides_of(*comparison, 1);
    std::erase_if(plotted, [&](const Slide& slide) { return slide.experiment->id != test; });
    QStringList titles;
    for (const Slide& slide : plotted) {
        titles << qt(slide.view->title);
    }
    set_tabs(*views_, titles << "Table");
    if (views_->currentIndex() == std::ssize(plotted)) {
        card_->show_table(points_table(*comparison, test),
                          "Each point's median against the baseline's. ○ marks one that was disturbed on "
                          "either side. Ctrl+C copies the selected rows.");
        return;
    }
    const Slide& slide = plotted.at(views_->currentIndex());
    Chart chart = make_chart(*comparison, *slide.experiment, *slide.view);
    const QString caption = qt(caption_of(*slide.view, chart));
    card_->show_chart(std::move(chart), qt(slide.question()), caption, {});
}

} // namespace gpuwb::ui
