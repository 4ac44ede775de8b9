#pragma once

#include "core/fleet/machines.hpp"
#include "ui/models/workbench.hpp"

class QWidget;

// They return at once, and act when the user accepts.
namespace gpuwb::ui {

void ask_for_title_and_notes(QWidget* parent, Workbench& workbench);
void ask_for_remote_machine(QWidget* parent, Setup& setup);
void ask_for_fleet(QWidget* parent, const std::function<void(const FleetChoice&)>& take);
void ask_for_name(QWidget* parent, const QString& name, const std::function<void(const QString&)>& take);
/// `verb` is on the button that goes ahead.
void ask_to_confirm(QWidget* parent, const QString& verb, const QString& question,
                    const std::function<void()>& act);
void show_help(QWidget* parent);

} // namespace gpuwb::ui
