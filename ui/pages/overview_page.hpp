#pragma once

#include "ui/models/library.hpp"
#include "ui/models/workbench.hpp"
#include "ui/style/widgets.hpp"

namespace gpuwb::ui {

/// Before a run, the devices, what is missing and the examples; after one, each card's health and a tile
/// for each headline.
class OverviewPage : public RebuiltColumn {
public:
    /// `compare` takes the user to a comparison with those files, and `show_program` to "My program".
    OverviewPage(Workbench& workbench, const Library& library,
                 std::function<void(const QStringList&)> compare, std::function<void()> show_program,
                 std::function<void()> show_example_fleet);

private:
    void build(QVBoxLayout& column) override;
    void resizeEvent(QResizeEvent* event) override;
    void add_welcome(QVBoxLayout& column);
    QWidget* examples_card();
    void add_verdict(QVBoxLayout& column);
    QLayout* session_buttons();
    void add_tiles(QVBoxLayout& column);
    void add_program(QVBoxLayout& column);
    void add_list(QVBoxLayout& column);
    void add_results(QVBoxLayout& column);

    Workbench* workbench_;
    const Library* library_;
    std::function<void(const QStringList&)> compare_;
    std::function<void()> show_program_;
    std::function<void()> show_example_fleet_;
    int card_columns_ = 3;
    double scale_ = 1; ///< Of the text, which grows with the page.
};

} // namespace gpuwb::ui
