#include "ui/pages/run_bar.hpp"

#include "core/experiments/plan.hpp"
#include "core/model/text.hpp"
#include "ui/pages/loads_button.hpp"
#include "ui/style/widgets.hpp"

#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QMenu>
#include <QProgressBar>
#include <QPushButton>

namespace gpuwb::ui {
namespace {

constexpr int progress_steps = 1000;

QString devices_text(const Inventory& inventory, const Choices& choices) {
    std::vector<std::string> labels;
    for (const DeviceInfo& device : inventory.devices) {
        if (!choices.devices_off.contains(device.id)) {
            labels.push_back(short_label(device, inventory.devices));
        }
    }
    return qt(labels.empty()       ? "No device"
              : labels.size() <= 2 ? join(labels)
                                   : counted(labels.size(), "device"));
}

} // namespace

QString describe(const Readiness& readiness) {
    return qt(readiness.obstacle.value_or(counted(readiness.points.size(), "point") + ", about " +
                                          format_clock(std::max(1.0, readiness.expected_s))));
}

RunBar::RunBar(Workbench& workbench)
    : workbench_(&workbench), row_(new QHBoxLayout(this)), devices_(make_button("Devices", "devices")),
      preset_(new QComboBox), run_(make_button("Run", "run", "primary")), stop_(make_button("Stop", "stop")),
      progress_(new QProgressBar), status_(make_label("", "muted")), loads_(new LoadsButton(workbench)) {
    devices_->setAccessibleName("Devices to measure");
    devices_->setMenu(new QMenu(this));
    preset_->setAccessibleName("Preset");
    for (const std::string& name : all_names<Preset>()) {
        preset_->addItem(capitalised(qt(name)));
    }
    progress_->setAccessibleName("Progress");
    progress_->setRange(0, progress_steps);
    progress_->setTextVisible(false);
    progress_->setFixedSize(140, 12);
    status_->setObjectName("status");
    status_->setWordWrap(false);
    status_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    row_->setContentsMargins(0, 0, 0, 0);
    row_->setSpacing(spacing);
    for (QWidget* widget : std::initializer_list<QWidget*>{devices_, preset_, run_, stop_, progress_}) {
        row_->addWidget(widget);
    }
    row_->addWidget(status_, 1);
    row_->addWidget(loads_);

    connect(preset_, &QComboBox::currentIndexChanged, this, [this](int index) {
        Choices choices = workbench_->choices();
        choices.preset = static_cast<Preset>(index);
        workbench_->choose(std::move(choices));
    });
    connect(run_, &QPushButton::clicked, this, [this] { workbench_->run(); });
    connect(stop_, &QPushButton::clicked, workbench_, &Workbench::stop);
    connect(workbench_, &Workbench::state_changed, this, &RunBar::show_state);
    connect(workbench_, &Workbench::telemetry_changed, this, &RunBar::show_progress);
    show_state();
}

void RunBar::add_action(QAction* action, const char* name) {
    QPushButton* button = make_button(action->iconText().remove("…"), name);
    button->setEnabled(action->isEnabled());
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    row_->addWidget(button);
}

QMenu* RunBar::loads_menu() const {
    return loads_->menu();
}

void RunBar::list_devices(const Inventory& inventory) {
    for (const DeviceInfo& device : inventory.devices) {
        QAction* action = devices_->menu()->addAction(
            qt(device.id + ": " + device.name + " (" + kind_label(device.kind) + ")").replace("&", "&&"));
        action->setCheckable(true);
        action->setChecked(true);
        connect(action, &QAction::toggled, this, [this, id = device.id](bool on) {
            Choices choices = workbench_->choices();
            if (on) {
                choices.devices_off.erase(id);
            } else {
                choices.devices_off.insert(id);
            }
            workbench_->choose(std::move(choices));
        });
    }
}

void RunBar::show_state() {
    if (const auto& inventory = workbench_->inventory()) {
        if (devices_->menu()->isEmpty()) {
            list_devices(*inventory);
        }
        devices_->setText(devices_text(*inventory, workbench_->choices()));
    }
    const bool running = workbench_->running();
    const Readiness readiness = workbench_->readiness();
    devices_->setEnabled(!running && !devices_->menu()->isEmpty());
    preset_->setEnabled(!running);
    run_->setEnabled(readiness.can_start);
    stop_->setEnabled(running);
    progress_->setVisible(running);
    progress_->setValue(0);
    set_status(running ? "Starting…" : describe(readiness));
    show_progress();
}

void RunBar::show_progress() {
    const Session& session = workbench_->session();
    if (!workbench_->running() || session.pending.empty()) {
        return;
    }
    const Progress progress = progress_of(session);
    const Point& point = session.pending.front();
    progress_->setValue(static_cast<int>(progress.share * progress_steps));
    set_status(
        qt(format_clock(progress.left_s) + " left: " + point.test + " on " + session.label_of(point.device)));
}

void RunBar::set_status(const QString& text) {
    status_->setText(text);
    status_->setToolTip(tool_tip(text));
}

} // namespace gpuwb::ui
