#pragma once

#include "ui/models/workbench.hpp"

class QWidget;

// They return at once, and act when the user accepts.
namespace gpuwb::ui {

void ask_for_title_and_notes(QWidget* parent, Workbench& workbench);
void ask_for_remote_machine(QWidget* parent, Setup& setup);
void show_help(QWidget* parent);

} // namespace gpuwb::ui
