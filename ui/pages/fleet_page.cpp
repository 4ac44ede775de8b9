#include "ui/pages/fleet_page.hpp"

#include "core/fleet/fleet_text.hpp"
#include "core/model/text.hpp"
#include "ui/models/examples.hpp"
#include "ui/models/workbench.hpp"
#include "ui/pages/dialogs.hpp"
#include "ui/pages/result_table.hpp"
#include "ui/style/file_dialogs.hpp"
#include "ui/style/widgets.hpp"

#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QStyle>
#include <QVBoxLayout>

namespace gpuwb::ui {
namespace {

/// The others get theirs when they are selected.
constexpr std::size_t most_sentences = 3;

QString sentence_of(const FleetRow& row) {
    return shortened(qt(row.label + ": " + describe(row)).simplified(), 500);
}

} // namespace

FleetPage::FleetPage(Workbench& workbench)
    : sources_(make_menu_button("Sessions", "fleet-sources")),
      check_(make_button("Check machines…", "check-fleet")), stop_(make_button("Stop", "stop-fleet")),
      source_(make_label("", "muted")), verdict_(make_label("", "figure")), odd_ones_(make_label("")),
      table_(new ResultTable), details_(make_label("", "muted")) {
    setObjectName("fleet");
    verdict_->setObjectName("fleet-verdict");
    table_->setAccessibleName("Each card against the median of its model");
    QFrame* card = make_card();
    auto* inside = new QVBoxLayout(card);
    inside->addWidget(verdict_);
    inside->addWidget(odd_ones_);
    inside->addWidget(table_, 1);
    inside->addWidget(details_);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(spacing);
    column->addLayout(make_head());
    column->addWidget(card, 1);

    connect(&model_, &FleetModel::changed, this, &FleetPage::show_fleet);
    connect(&model_, &FleetModel::progressed, this, &FleetPage::show_progress);
    connect(&model_, &FleetModel::failed, &workbench, [&workbench](const QString& reason) {
        Q_EMIT workbench.failed(as_sentence(reason.toStdString()));
    });
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &FleetPage::show_selection);
    connect(table_, &QTableView::activated, &workbench, [this, &workbench] {
        if (const FleetRow* row = selected_row(); row != nullptr && row->card) {
            workbench.open(QString::fromStdString(row->card->file));
        }
    });
    show_progress({});
}

FleetPage::~FleetPage() {
    table_->selectionModel()->disconnect(this); // the table outlives the model
}

QLayout* FleetPage::make_head() {
    QMenu& menu = *sources_->menu();
    menu.addAction("Your history", &model_, &FleetModel::read_history);
    menu.addAction("Files…", this, [this] {
        ask_for_sessions(window(), "The fleet's sessions", true,
                         [this](const QStringList& paths) { show_files(paths); });
    });
    menu.addAction("A folder…", this, [this] {
        ask_for_folder(window(), "A folder of sessions", {},
                       [this](const QString& folder) { show_files({folder}); });
    });
    menu.addAction("The example", this, &FleetPage::show_example);
    connect(check_, &QPushButton::clicked, this, [this] {
        ask_for_fleet(window(), [this](const FleetChoice& choice) { model_.measure({choice}); });
    });
    connect(stop_, &QPushButton::clicked, &model_, &FleetModel::stop);
    source_->setWordWrap(false);
    source_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    source_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    QLabel* title = make_label("Which machine is the odd one?", "title");
    title->setWordWrap(false);
    auto* head = new QHBoxLayout;
    head->addWidget(title);
    head->addWidget(source_, 1);
    for (QPushButton* button : {sources_, check_, stop_}) {
        head->addWidget(button);
    }
    return head;
}

void FleetPage::show_files(const QStringList& paths) {
    model_.read(paths, paths.size() == 1 ? paths.front() : qt(counted(paths.size(), "file")));
}

void FleetPage::show_example() {
    model_.read(fleet_examples(), "An example, constructed from checks of one H200");
}

void FleetPage::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    if (!model_.busy() && (model_.source().isEmpty() || model_.is_history())) {
        model_.read_history();
    }
}

void FleetPage::show_progress(const QString& message) {
    source_->setText(qt((message.isEmpty() ? model_.source() : message).toStdString()).simplified());
    sources_->setEnabled(!model_.measuring());
    check_->setVisible(!model_.measuring());
    stop_->setVisible(model_.measuring());
}

void FleetPage::show_fleet() {
    const Fleet& fleet = model_.fleet();
    QStringList sentences;
    for (const FleetRow& row : fleet.rows) {
        if (row.state != RowState::usual && static_cast<std::size_t>(sentences.size()) < most_sentences) {
            sentences << sentence_of(row);
        }
    }
    verdict_->setText(fleet.rows.empty() ? "There is no card to show yet." : qt(verdict(fleet)));
    verdict_->setProperty("role", fleet.state() == FleetState::odd ? "alarm" : "figure");
    verdict_->style()->polish(verdict_);
    odd_ones_->setText(fleet.rows.empty()
                           ? "Check some machines, or under Sessions choose saved ones or the example."
                           : sentences.join('\n'));
    odd_ones_->setVisible(!odd_ones_->text().isEmpty());
    table_->clearSelection();
    table_->set_table(fleet.rows.empty() ? Table{} : heat_map(fleet));
    table_->sortByColumn(-1, Qt::AscendingOrder);
    table_->scrollToTop();
    show_selection();
}

const FleetRow* FleetPage::selected_row() const {
    const std::vector<int> rows = table_->selected_rows();
    return rows.size() == 1 && rows.front() < std::ssize(model_.fleet().rows)
               ? &model_.fleet().rows[rows.front()]
               : nullptr;
}

void FleetPage::show_selection() {
    const FleetRow* row = selected_row();
    details_->setVisible(!model_.fleet().rows.empty());
    details_->setText(row != nullptr
                          ? sentence_of(*row)
                          : shortened(qt(std::string(heat_map_legend) +
                                         " Select a row for its reasons, or double-click to open it. " +
                                         join(notes_on(model_.fleet()), " ")),
                                      600));
}

} // namespace gpuwb::ui
