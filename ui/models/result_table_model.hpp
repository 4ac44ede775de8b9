#pragma once

#include "core/views/table.hpp"

#include <QAbstractTableModel>

namespace gpuwb::ui {

class ResultTableModel : public QAbstractTableModel {
public:
    /// The raw number in a numeric column, and the text in any other.
    static constexpr int sort_role = Qt::UserRole;
    /// A measured figure's share of the largest in its column; nothing for any other cell.
    static constexpr int bar_role = Qt::UserRole + 1;
    /// The HealthState that a cell names, as a number.
    static constexpr int health_role = Qt::UserRole + 2;
    /// A Cell's `heat`.
    static constexpr int heat_role = Qt::UserRole + 3;
    /// True in a Column that `is_drawing`.
    static constexpr int drawing_role = Qt::UserRole + 4;

    using QAbstractTableModel::QAbstractTableModel;

    /// If the new table only adds rows, a view keeps its selection and its place.
    void set_table(Table table);

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void take(Table table);

    Table table_;
    std::vector<double> largest_; ///< By column; 0 where there are no bars.
};

/// Tab-separated text of the model's header and the given rows, for a spreadsheet.
QString rows_as_text(const QAbstractItemModel& model, const std::vector<int>& rows);

} // namespace gpuwb::ui
