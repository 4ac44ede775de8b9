#pragma once

#include "ui/models/library.hpp"
#include "ui/models/workbench.hpp"
#include "ui/style/widgets.hpp"

namespace gpuwb::ui {

/// Before a run, the devices, what is missing and the examples; after one, the verdict and a card for each
/// headline.
class OverviewPage : public RebuiltColumn {
public:
    /// `compare` takes the user to a comparison with those files.
    OverviewPage(Workbench& workbench, const Library& library,
                 std::function<void(const QStringList&)> compare);

private:
    void build(QVBoxLayout& column) override;
    void resizeEvent(QResizeEvent* event) override;
    void add_welcome(QVBoxLayout& column);
    QWidget* examples_card();
    void add_heading(QVBoxLayout& column);
    void add_results(QVBoxLayout& column);

    Workbench* workbench_;
    const Library* library_;
    std::function<void(const QStringList&)> compare_;
    int card_columns_ = 3;
};

} // namespace gpuwb::ui
