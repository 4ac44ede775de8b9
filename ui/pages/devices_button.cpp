#include "ui/pages/devices_button.hpp"

#include "core/model/text.hpp"
#include "ui/pages/dialogs.hpp"
#include "ui/style/widgets.hpp"

#include <QMenu>

namespace gpuwb::ui {

DevicesButton::DevicesButton(Workbench& workbench) : workbench_(&workbench) {
    setObjectName("devices");
    setProperty("role", "menu");
    setAccessibleName("Devices to measure");
    setMenu(new QMenu(this));
    connect(menu(), &QMenu::aboutToShow, this, &DevicesButton::fill_menu);
    connect(workbench_, &Workbench::state_changed, this, &DevicesButton::show_state);
    show_state();
}

void DevicesButton::show_state() {
    const Setup& setup = workbench_->setup();
    std::vector<std::string> labels;
    for (const Machine& machine : setup.machines()) {
        const std::vector<DeviceInfo>& devices = machine.devices();
        for (const DeviceInfo& device : devices) {
            if (setup.is_chosen(machine, device)) {
                labels.push_back(short_label(device, devices) +
                                 (machine.name().empty() ? "" : " on " + machine.name()));
            }
        }
    }
    constexpr std::size_t most_letters = 32;
    setText(button_text(qt(labels.empty() ? setup.local().inventory ? "No device" : "Devices"
                           : join(labels).size() <= most_letters ? join(labels)
                                                                 : counted(labels.size(), "device"))));
    setToolTip(tool_tip(qt(join(labels, "\n"))));
    setEnabled(!workbench_->running());
}

void DevicesButton::fill_menu() {
    menu()->clear();
    for (const Machine& machine : workbench_->setup().machines()) {
        add_machine(machine);
        menu()->addSeparator();
    }
    menu()->addAction("&Add remote machine…", this,
                      [this] { ask_for_remote_machine(window(), workbench_->setup()); });
}

void DevicesButton::add_machine(const Machine& machine) {
    Setup& setup = workbench_->setup();
    const std::string name = machine.name();
    const std::string place = name.empty() ? "" : name + ", ";
    for (const DeviceInfo& device : machine.devices()) {
        QAction* action = menu()->addAction(
            button_text(qt(place + device.id + ": " + device.name + " (" + kind_label(device.kind) + ")")));
        action->setCheckable(true);
        action->setChecked(setup.is_chosen(machine, device));
        connect(action, &QAction::toggled, this, [&setup, key = std::pair(name, device.id)](bool on) {
            Choices choices = setup.choices();
            if (on) {
                choices.devices_off.erase(key);
            } else {
                choices.devices_off.insert(key);
            }
            setup.choose(std::move(choices));
        });
    }
    if (!name.empty()) {
        menu()->addAction(button_text(qt((machine.inventory ? "Remove " : "Stop connecting to ") + name)),
                          this, [&setup, name] { setup.remove_remote(name); });
    }
}

} // namespace gpuwb::ui
