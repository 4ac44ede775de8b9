#include "ui/pages/result_table.hpp"

#include "ui/style/theme.hpp"

#include <QClipboard>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QSortFilterProxyModel>
#include <QStyledItemDelegate>

namespace gpuwb::ui {
namespace {

bool has_even_digits(const QFont& font) {
    const QFontMetricsF metrics(font);
    return qFuzzyCompare(metrics.horizontalAdvance('1'), metrics.horizontalAdvance('0'));
}

/// Draws a bar behind each figure, numbers in digits of one width, and a card's health in its colour.
class FigureDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

private:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        if (index.data(ResultTableModel::drawing_role).toBool() ||
            (option->displayAlignment.testFlag(Qt::AlignRight) && !has_even_digits(option->font))) {
            option->font.setFamily(QFontDatabase::systemFont(QFontDatabase::FixedFont).family());
            option->font.setStyleHint(QFont::Monospace);
            option->fontMetrics = QFontMetrics(option->font);
        }
    }
    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        if (const double heat = index.data(ResultTableModel::heat_role).toDouble(); heat != 0) {
            const Theme theme = Theme::current();
            painter->fillRect(
                option.rect.adjusted(1, 1, -1, -1),
                with_alpha(heat < 0 ? theme.bad : theme.accent, static_cast<int>(110 * std::abs(heat))));
        }
        if (const QVariant state = index.data(ResultTableModel::health_role); state.isValid()) {
            const Theme theme = Theme::current();
            painter->save();
            painter->fillRect(option.rect.adjusted(1, 1, -1, -1),
                              theme.of(static_cast<HealthState>(state.toInt())));
            painter->setPen(theme.surface);
            painter->drawText(option.rect, Qt::AlignCenter, index.data().toString());
            painter->restore();
        }
        if (const QVariant share = index.data(ResultTableModel::bar_role); share.isValid()) {
            QRectF bar = option.rect.adjusted(2, 2, -2, -2);
            bar.setWidth(bar.width() * share.toDouble());
            painter->fillRect(bar, with_alpha(Theme::current().accent, 55));
        }
    }
};

} // namespace

ResultTable::ResultTable() : results_(new ResultTableModel(this)) {
    auto* sorted = new QSortFilterProxyModel(this);
    sorted->setSourceModel(results_);
    sorted->setSortRole(ResultTableModel::sort_role);
    QTableView::setModel(sorted);
    setAccessibleName("Results");
    setItemDelegate(new FigureDelegate(this));
    setSortingEnabled(true);
    sortByColumn(-1, Qt::AscendingOrder);
    setSelectionBehavior(SelectRows);
    setHorizontalScrollMode(ScrollPerPixel);
    setAlternatingRowColors(true);
    setTabKeyNavigation(false);
    setShowGrid(false);
    setWordWrap(false);
    setFrameShape(QFrame::NoFrame);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setResizeContentsPrecision(200);
    horizontalHeader()->setStretchLastSection(true);
}

void ResultTable::set_table(Table table) {
    if (const bool has_order = std::ranges::any_of(table.columns, &Column::is_drawing);
        has_order == isSortingEnabled()) {
        sortByColumn(-1, Qt::AscendingOrder);
        setSortingEnabled(!has_order);
    }
    results_->set_table(std::move(table));
    resizeColumnsToContents();
    if (fits_last_column_) {
        horizontalHeader()->setSectionResizeMode(model()->columnCount() - 1, QHeaderView::Stretch);
    }
    if (fits_first_column_ && model()->columnCount() > 0) {
        horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    }
}

void ResultTable::fit_first_column() {
    fits_first_column_ = true;
    horizontalHeader()->setStretchLastSection(false);
}

void ResultTable::fit_last_column() {
    fits_last_column_ = true;
}

std::vector<int> ResultTable::selected_rows() const {
    std::vector<int> rows;
    for (const QModelIndex& index : selectionModel()->selectedRows()) {
        rows.push_back(static_cast<const QSortFilterProxyModel*>(model())->mapToSource(index).row());
    }
    return rows;
}

void ResultTable::keyPressEvent(QKeyEvent* event) {
    if (!event->matches(QKeySequence::Copy)) {
        QTableView::keyPressEvent(event);
        return;
    }
    std::vector<int> rows;
    for (const QModelIndex& index : selectionModel()->selectedRows()) {
        rows.push_back(index.row());
    }
    std::ranges::sort(rows);
    QGuiApplication::clipboard()->setText(rows_as_text(*model(), rows));
}

} // namespace gpuwb::ui
