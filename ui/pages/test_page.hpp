#pragma once

#include "core/experiments/experiment.hpp"
#include "ui/models/workbench.hpp"

#include <QWidget>

class QLabel;
class QPushButton;
class QTabBar;

namespace gpuwb::ui {

class ChartPlot;
class ResultTable;

/// Any experiment's page: a tab for each view that it declares, then its table.
class TestPage : public QWidget {
public:
    TestPage(Workbench& workbench, const Experiment& experiment);

    /// Turns to the first view that shows the result.
    void show_result(std::size_t result);

private:
    void showEvent(QShowEvent* event) override;
    void show_state();
    void show_results();
    /// The first view for which `wanted` holds of the results that it shows, or else the table.
    [[nodiscard]] int first_view(const std::function<bool(const std::vector<std::size_t>&)>& wanted) const;
    [[nodiscard]] QString why_empty() const;

    Workbench* workbench_;
    const Experiment* experiment_;
    QTabBar* tabs_;
    QPushButton* parameters_;
    QPushButton* run_;
    ChartPlot* plot_;
    ResultTable* table_;
    QLabel* caption_;
    bool tab_chosen_ = false; ///< Until the user picks a tab, the page shows the first that has results.
};

} // namespace gpuwb::ui
