#include "ui/models/result_table_model.hpp"

#include "core/model/text.hpp"

#include <QRegularExpression>

namespace gpuwb::ui {
namespace {

int alignment_of(const Column& column) {
    return (Qt::AlignVCenter | (column.numeric ? Qt::AlignRight : Qt::AlignLeft)).toInt();
}

/// A signed figure, such as "-3.5%", is none. A spreadsheet looks past an opening quote.
bool could_be_formula(const QString& text) {
    static const QRegularExpression formula(R"(^[" ]*(?![-+][\d.]+ ?[\w%/]*$)[-+=@])");
    return formula.match(text).hasMatch();
}

} // namespace

void ResultTableModel::set_table(Table table) {
    const int before = rowCount({});
    const auto after = static_cast<int>(table.rows.size());
    if (before == 0 || after < before ||
        !std::ranges::equal(table.columns, table_.columns, {}, &Column::title, &Column::title)) {
        beginResetModel();
        take(std::move(table));
        endResetModel();
        return;
    }
    if (after > before) {
        beginInsertRows({}, before, after - 1);
    }
    take(std::move(table));
    if (after > before) {
        endInsertRows();
    }
    Q_EMIT dataChanged(index(0, 0), index(before - 1, columnCount({}) - 1));
}

void ResultTableModel::take(Table table) {
    table_ = std::move(table);
    largest_.assign(table_.columns.size(), 0);
    for (std::size_t column = 0; column < table_.columns.size(); ++column) {
        if (table_.columns[column].is_figure) {
            for (const std::vector<Cell>& row : table_.rows) {
                largest_[column] = std::max(largest_[column], row.at(column).value.value_or(0));
            }
        }
    }
}

int ResultTableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(table_.rows.size());
}

int ResultTableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(table_.columns.size());
}

QVariant ResultTableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const Column& column = table_.columns.at(index.column());
    const Cell& cell = table_.rows.at(index.row()).at(index.column());
    if (role == sort_role && column.numeric) {
        return cell.value.value_or(0);
    }
    if (role == bar_role && largest_.at(index.column()) > 0 && cell.value) {
        return *cell.value / largest_[index.column()];
    }
    if (role == heat_role && cell.heat) {
        return *cell.heat;
    }
    if (role == drawing_role) {
        return column.is_drawing;
    }
    if (role == health_role && cell.health) {
        return static_cast<int>(*cell.health);
    }
    if (role == Qt::DisplayRole && index.column() == 0 && cell.flagged) { // the notes may be out of sight
        return "○ " + QString::fromStdString(without_direction_controls(cell.text));
    }
    if (role == Qt::DisplayRole || role == Qt::EditRole || role == sort_role) {
        return QString::fromStdString(without_direction_controls(cell.text));
    }
    return role == Qt::TextAlignmentRole ? alignment_of(column) : QVariant();
}

QVariant ResultTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount({})) {
        return {};
    }
    const Column& column = table_.columns.at(section);
    if (role == Qt::DisplayRole) {
        return QString::fromStdString(without_direction_controls(column.title));
    }
    return role == Qt::TextAlignmentRole ? alignment_of(column) : QVariant();
}

QString rows_as_text(const QAbstractItemModel& model, const std::vector<int>& rows) {
    QString text;
    const auto add_line = [&](auto cell) {
        for (int column = 0; column < model.columnCount(); ++column) {
            const QString words = cell(column).toString().simplified();
            text += (could_be_formula(words) ? "'" : "") + words +
                    (column + 1 < model.columnCount() ? '\t' : '\n');
        }
    };
    add_line([&](int column) { return model.headerData(column, Qt::Horizontal); });
    for (const int row : rows) {
        add_line([&](int column) { return model.index(row, column).data(Qt::EditRole); });
    }
    return text;
}

} // namespace gpuwb::ui
