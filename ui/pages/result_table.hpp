#pragma once

#include "ui/models/result_table_model.hpp"

#include <QTableView>

namespace gpuwb::ui {

/// Sorts on raw values, and copies the selected rows as tab-separated text.
class ResultTable : public QTableView {
public:
    ResultTable();

    void set_table(Table table);

private:
    void keyPressEvent(QKeyEvent* event) override;

    ResultTableModel* results_;
};

} // namespace gpuwb::ui
