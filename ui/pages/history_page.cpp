#include "ui/pages/history_page.hpp"

#include "core/model/text.hpp"
#include "core/views/verdicts.hpp"
#include "ui/models/workbench.hpp"
#include "ui/pages/dialogs.hpp"
#include "ui/pages/result_table.hpp"
#include "ui/pages/trend_card.hpp"
#include "ui/style/widgets.hpp"

#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>
#include <QVBoxLayout>

namespace gpuwb::ui {
namespace {

std::string outcome_of(const HistoryEntry& entry) {
    return !entry.problem.empty() ? "Cannot be opened: " + entry.problem
                                  : (entry.recovered ? "Recovered from its journal. " : "") + entry.verdict;
}

Table table_of(const std::vector<HistoryEntry>& entries) {
    const auto cell = [](const std::string& text) {
        return Cell{shortened(qt(text).simplified(), 36).toStdString()};
    };
    Table table{
        .columns = {
            {"Health"}, {"Date"}, {"Title or tests"}, {"Devices"}, {"Host"}, {"Size", true}, {"Verdict"}}};
    for (const HistoryEntry& entry : entries) {
        table.rows.push_back(
            {{.text = std::string(entry.health ? word_for(*entry.health) : ""), .health = entry.health},
             {local_time(entry.started).toStdString()},
             cell(entry.title.empty() ? join(entry.tests) : entry.title),
             cell(join(entry.devices)),
             cell(entry.host),
             {format_quantity(static_cast<double>(entry.bytes), Unit::bytes),
              static_cast<double>(entry.bytes)},
             {outcome_of(entry)}});
    }
    return table;
}

/// Each word of the filter must stand somewhere in the row.
bool passes(const HistoryEntry& entry, const QString& filter) {
    const QString text = local_time(entry.started) + " " +
                         qt(join({std::string(entry.health ? word_for(*entry.health) : ""), entry.title,
                                  join(entry.tests), join(entry.devices), entry.host},
                                 " "));
    return std::ranges::all_of(filter.simplified().split(' '),
                               [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
}

QString size_of(const std::vector<HistoryEntry>& entries) {
    double bytes = 0;
    for (const HistoryEntry& entry : entries) {
        bytes += static_cast<double>(entry.bytes);
    }
    return qt(counted(entries.size(), "run") + ", " + format_quantity(bytes, Unit::bytes));
}

} // namespace

HistoryPage::HistoryPage(Workbench& workbench, Library& library,
                         const std::function<void(const QStringList&)>& compare)
    : workbench_(&workbench), library_(&library), table_(new ResultTable),
      open_(make_button("Open", "open-run")), compare_(make_button("Compare", "compare-runs")),
      baseline_(make_button("Use as baseline", "use-as-baseline")),
      rename_(make_button("Name…", "rename-run")), delete_(make_button("Delete…", "delete-runs")),
      filter_(new QLineEdit), size_(make_label("", "muted")), details_(make_label("", "muted")) {
    setObjectName("history");
    size_->setObjectName("history-size");
    size_->setWordWrap(false);
    QLabel* title = make_label("What has been measured before?", "title");
    QTabBar* tabs = make_tabs("history-views", "Views");
    tabs->addTab("Runs");
    tabs->addTab("Trends");
    auto* views = new QStackedWidget;
    views->addWidget(make_runs());
    views->addWidget(new TrendCard(library));
    auto* head = new QHBoxLayout;
    head->addWidget(title, 1);
    head->addWidget(size_);
    head->addWidget(tabs);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(spacing);
    column->addLayout(head);
    column->addWidget(views, 1);

    connect(tabs, &QTabBar::currentChanged, this, [views, title](int index) {
        views->setCurrentIndex(index);
        title->setText(index == 0 ? "What has been measured before?" : "Is this machine getting worse?");
    });
    connect(open_, &QPushButton::clicked, this, [this] { workbench_->open(selected_files().front()); });
    connect(compare_, &QPushButton::clicked, this, [this, compare] { compare(selected_files()); });
    connect(baseline_, &QPushButton::clicked, this,
            [this] { workbench_->set_baseline(selected_files().front()); });
    connect(rename_, &QPushButton::clicked, this, &HistoryPage::ask_to_rename);
    connect(delete_, &QPushButton::clicked, this, &HistoryPage::ask_to_delete);
    connect(filter_, &QLineEdit::textChanged, this, &HistoryPage::show_history);
    connect(table_, &QTableView::activated, open_, &QPushButton::click);
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &HistoryPage::show_selection);
    connect(library_, &Library::history_changed, this, &HistoryPage::show_history);
    connect(workbench_, &Workbench::state_changed, this, &HistoryPage::show_selection);
    connect(workbench_, &Workbench::file_used, this, [this] {
        if (isVisible()) {
            library_->read_history(); // the run on screen may have got a name
        }
    });
    show_selection();
}

QWidget* HistoryPage::make_runs() {
    table_->setAccessibleName("Kept runs");
    table_->fit_last_column();
    filter_->setObjectName("history-filter");
    filter_->setAccessibleName("Filter");
    filter_->setPlaceholderText("Filter by health, date, title, test, device or host");
    filter_->setClearButtonEnabled(true);
    compare_->setToolTip("Several with each other, or one with what is on the Compare page.");
    baseline_->setToolTip("Draws its curves behind those of the next runs.");
    auto* controls = new QHBoxLayout;
    controls->addWidget(filter_, 1);
    for (QPushButton* button : {open_, compare_, baseline_, rename_, delete_}) {
        controls->addWidget(button);
    }
    QFrame* card = make_card();
    auto* inside = new QVBoxLayout(card);
    inside->addLayout(controls);
    inside->addWidget(table_, 1);
    inside->addWidget(details_);
    return card;
}

void HistoryPage::ask_to_rename() {
    const HistoryEntry entry = selected().front();
    ask_for_name(window(), qt(entry.title), [this, entry](const QString& title) {
        if (QString::fromStdString(entry.file) == workbench_->file()) {
            workbench_->set_title_and_notes(title.toStdString(), workbench_->session().notes);
        } else {
            library_->retitle(entry, title.toStdString());
        }
    });
}

void HistoryPage::ask_to_delete() {
    ask_to_confirm(window(), "Delete",
                   "Delete " + size_of(selected()) + ", from the history? That cannot be undone.",
                   [this, entries = selected()] { library_->remove(entries); });
}

void HistoryPage::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    library_->read_history(); // a terminal may have added runs
}

void HistoryPage::show_history() {
    const std::vector<HistoryEntry>& all = library_->history();
    std::vector<HistoryEntry> rows;
    std::ranges::copy_if(all, std::back_inserter(rows),
                         [&](const HistoryEntry& entry) { return passes(entry, filter_->text()); });
    if (!std::ranges::equal(rows, rows_, {}, &HistoryEntry::file, &HistoryEntry::file)) {
        table_->clearSelection(); // its rows are other runs now
    }
    rows_ = std::move(rows);
    table_->set_table(table_of(rows_));
    size_->setText((rows_.size() < all.size() ? QString("%1 of ").arg(rows_.size()) : "") + size_of(all));
    show_selection();
}

std::vector<HistoryEntry> HistoryPage::selected() const {
    std::vector<int> rows = table_->selected_rows();
    std::ranges::sort(rows, std::greater{});
    std::vector<HistoryEntry> entries;
    for (const int row : rows) {
        if (row < std::ssize(rows_)) {
            entries.push_back(rows_[row]);
        }
    }
    return entries;
}

QStringList HistoryPage::selected_files() const {
    QStringList files;
    for (const HistoryEntry& entry : selected()) {
        files << QString::fromStdString(entry.file);
    }
    return files;
}

void HistoryPage::show_selection() {
    const std::vector<HistoryEntry> entries = selected();
    open_->setEnabled(entries.size() == 1 && !workbench_->running());
    compare_->setEnabled(!entries.empty());
    baseline_->setEnabled(entries.size() == 1);
    rename_->setEnabled(entries.size() == 1 && entries.front().problem.empty());
    delete_->setEnabled(!entries.empty());
    details_->setText(
        entries.size() == 1 ? qt(outcome_of(entries.front()) + "\n" + entries.front().file)
        : library_->history().empty()
            ? "Nothing yet. Every run is kept here, from this window or from a terminal."
            : "Double-click a run to open it. Select several with Ctrl or Shift to compare or delete them.");
}

} // namespace gpuwb::ui
