#pragma once

#include "ui/models/library.hpp"

#include <QWidget>

class QLabel;
class QLineEdit;
class QPushButton;

namespace gpuwb::ui {

class ResultTable;
class Workbench;

/// Every kept run, to be opened, compared, put behind the plots, named or deleted; and the cards' trends.
class HistoryPage : public QWidget {
public:
    /// `compare` takes the user to a comparison with those files.
    HistoryPage(Workbench& workbench, Library& library,
                const std::function<void(const QStringList&)>& compare);

private:
    QWidget* make_runs();
    void ask_to_rename();
    void ask_to_delete();
    void showEvent(QShowEvent* event) override;
    void show_history();
    void show_selection();
    /// The oldest first.
    [[nodiscard]] std::vector<HistoryEntry> selected() const;
    [[nodiscard]] QStringList selected_files() const;

    Workbench* workbench_;
    Library* library_;
    ResultTable* table_;
    QPushButton* open_;
    QPushButton* compare_;
    QPushButton* baseline_;
    QPushButton* rename_;
    QPushButton* delete_;
    QLineEdit* filter_;
    QLabel* size_;
    QLabel* details_;
    std::vector<HistoryEntry> rows_; ///< Those that the filter keeps.
};

} // namespace gpuwb::ui
