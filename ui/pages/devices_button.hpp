#pragma once

#include "ui/models/workbench.hpp"

#include <QPushButton>

namespace gpuwb::ui {

/// Names the devices that a run would measure. Its menu chooses among those of every machine, and adds and
/// removes machines.
class DevicesButton : public QPushButton {
public:
    explicit DevicesButton(Workbench& workbench);

private:
    void show_state();
    void fill_menu();
    void add_machine(const Machine& machine);

    Workbench* workbench_;
};

} // namespace gpuwb::ui
