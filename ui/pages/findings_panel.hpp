#pragma once

#include "ui/models/workbench.hpp"
#include "ui/style/widgets.hpp"

namespace gpuwb::ui {

/// The findings, then the checks that passed and those that could not be made.
class FindingsPanel : public RebuiltColumn {
public:
    /// `show_result` takes the user to a result of the session, by its index.
    FindingsPanel(Workbench& workbench, std::function<void(std::size_t)> show_result);

private:
    void build(QVBoxLayout& column) override;
    QWidget* finding_card(const Finding& finding);

    Workbench* workbench_;
    std::function<void(std::size_t)> show_result_;
};

} // namespace gpuwb::ui
