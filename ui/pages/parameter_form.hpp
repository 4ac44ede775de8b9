#pragma once

#include "core/experiments/experiment.hpp"
#include "ui/models/workbench.hpp"

#include <QFrame>

class QLabel;

namespace gpuwb::ui {

/// A field for each of an experiment's parameters, checked as it is typed, and the equivalent command line.
class ParameterForm : public QFrame {
public:
    ParameterForm(Workbench& workbench, const Experiment& experiment);

private:
    QWidget* add_number_field();
    QWidget* add_choice_field(const Parameter& parameter);
    void showEvent(QShowEvent* event) override;
    void submit();
    void show_state();

    Workbench* workbench_;
    const Experiment* experiment_;
    /// Each gives a parameter's values as the command line would take them, or "" for the preset's.
    std::vector<std::function<std::string()>> fields_;
    QLabel* outcome_;
    QLabel* error_;
};

} // namespace gpuwb::ui
