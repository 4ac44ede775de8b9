#pragma once

#include "ui/models/workbench.hpp"
#include "ui/style/widgets.hpp"

namespace gpuwb::ui {

/// The findings, then the checks that passed and those that could not be made.
class FindingsPanel : public RebuiltColumn {
public:
    /// Takes the user to results of the session, by their indices.
    using ShowResults = std::function<void(const std::vector<std::size_t>&)>;

    FindingsPanel(Workbench& workbench, ShowResults show_results);

private:
    void build(QVBoxLayout& column) override;
    QWidget* finding_card(const Finding& finding);

    Workbench* workbench_;
    ShowResults show_results_;
};

} // namespace gpuwb::ui
