#pragma once

#include "ui/models/fleet_model.hpp"

#include <QWidget>

class QLabel;
class QPushButton;

namespace gpuwb::ui {

class ResultTable;
class Workbench;

/// Many machines' cards as a heat map, with the odd ones first.
class FleetPage : public QWidget {
public:
    explicit FleetPage(Workbench& workbench);
    ~FleetPage() override;

    /// Session files, or folders of them.
    void show_files(const QStringList& paths);
    void show_example();

private:
    QLayout* make_head();
    void showEvent(QShowEvent* event) override;
    void show_fleet();
    void show_progress(const QString& message);
    void show_selection();
    /// Null unless one is selected.
    [[nodiscard]] const FleetRow* selected_row() const;

    FleetModel model_;
    QPushButton* sources_;
    QPushButton* check_;
    QPushButton* stop_;
    QLabel* source_;
    QLabel* verdict_;
    QLabel* odd_ones_;
    ResultTable* table_;
    QLabel* details_;
};

} // namespace gpuwb::ui
