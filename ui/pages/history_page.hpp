#pragma once

#include "ui/models/library.hpp"

#include <QWidget>

class QLabel;
class QPushButton;

namespace gpuwb::ui {

class ResultTable;
class Workbench;

/// Every kept run, to be opened, compared or put behind the plots.
class HistoryPage : public QWidget {
public:
    /// `compare` takes the user to a comparison with those files.
    HistoryPage(Workbench& workbench, Library& library,
                const std::function<void(const QStringList&)>& compare);

private:
    void showEvent(QShowEvent* event) override;
    void show_history();
    void show_selection();
    [[nodiscard]] QStringList selected_files() const;

    Workbench* workbench_;
    Library* library_;
    ResultTable* table_;
    QPushButton* open_;
    QPushButton* compare_;
    QPushButton* baseline_;
    QLabel* details_;
    QStringList files_; ///< Of the table's rows.
};

} // namespace gpuwb::ui
