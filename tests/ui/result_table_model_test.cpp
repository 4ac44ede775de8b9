#include "ui/models/result_table_model.hpp"

#include <QAbstractItemModelTester>
#include <QSortFilterProxyModel>
#include <gtest/gtest.h>

namespace gpuwb::ui {
namespace {

TEST(ResultTableModel, GrowsInPlaceSortsOnRawValuesAndCopies) {
    ResultTableModel model;
    const QAbstractItemModelTester tester(&model, QAbstractItemModelTester::FailureReportingMode::Fatal);
    Table table{.columns = {{"Size", true}, {"Notes"}}, .rows = {{{"1 GiB", 0x1p30}, {"a\tb"}}}};
    model.set_table(table);
    const QPersistentModelIndex selected = model.index(0, 0);
    table.rows.push_back({{"2 KiB", 2048}, {""}});
    model.set_table(table);
    EXPECT_TRUE(selected.isValid());

    QSortFilterProxyModel sorted;
    sorted.setSourceModel(&model);
    sorted.setSortRole(ResultTableModel::sort_role);
    sorted.sort(0);
    EXPECT_EQ(rows_as_text(sorted, {0, 1}).toStdString(), "Size\tNotes\n2 KiB\t\n1 GiB\ta b\n");
}

} // namespace
} // namespace gpuwb::ui
