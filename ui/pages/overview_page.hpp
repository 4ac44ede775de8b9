#pragma once

#include "ui/models/workbench.hpp"
#include "ui/style/widgets.hpp"

namespace gpuwb::ui {

/// Before a run, the devices and what is missing; after one, the verdict and a card for each headline.
class OverviewPage : public RebuiltColumn {
public:
    explicit OverviewPage(Workbench& workbench);

private:
    void build(QVBoxLayout& column) override;
    void resizeEvent(QResizeEvent* event) override;
    void add_welcome(QVBoxLayout& column);
    void add_results(QVBoxLayout& column) const;

    Workbench* workbench_;
    int card_columns_ = 3;
};

} // namespace gpuwb::ui
