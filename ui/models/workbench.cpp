#include "ui/models/workbench.hpp"

#include "core/experiments/catalogue.hpp"
#include "core/experiments/plan.hpp"
#include "core/experiments/rerun.hpp"
#include "core/model/errors.hpp"
#include "core/storage/session_file.hpp"

namespace gpuwb::ui {
namespace {

Request request_of(const Choices& choices, const Inventory& inventory, const std::string& test) {
    Request request{.preset = choices.preset};
    if (!test.empty()) {
        request.tests = {test};
    }
    for (const DeviceInfo& device : inventory.devices) {
        if (!choices.devices_off.empty() && !choices.devices_off.contains(device.id)) {
            request.devices.push_back(device.id);
        }
    }
    for (const auto& [owner, settings] : choices.settings) {
        for (const std::string& setting : settings) {
            if (test.empty() ? !find_experiment(owner)->on_request : test == owner) {
                request.settings.push_back((test.empty() ? owner + "." : "") + setting);
            }
        }
    }
    return request;
}

bool same_flags(const Diagnosis& a, const Diagnosis& b) {
    return a.passed.size() == b.passed.size() && a.not_checked.size() == b.not_checked.size() &&
           std::ranges::equal(a.findings, b.findings, {}, &Finding::results, &Finding::results);
}

} // namespace

Workbench::Workbench(Supervisor supervisor)
    : loads_(supervisor.worker_command), supervisor_(std::move(supervisor)) {
    supervisor_.own_loads = [this] { return loads_.present(); };
    // Not before the devices are listed, since the sensors would see the listing as another program.
    connect(this, &Workbench::state_changed, this,
            [this] { sensors_.set_on(inventory_ && shows_sensors()); });
    publish_timer_.setSingleShot(true);
    publish_timer_.setInterval(100);
    connect(&publish_timer_, &QTimer::timeout, this, &Workbench::publish);
    lister_ = std::jthread([this](const std::stop_token& stop) {
        QMetaObject::invokeMethod(this, [this, found = supervisor_.list_devices(stop)] {
            inventory_ = found;
            Q_EMIT state_changed();
        });
    });
}

void Workbench::choose(Choices choices) {
    choices_ = std::move(choices);
    Q_EMIT state_changed();
}

void Workbench::want_sensors(bool wanted) {
    if (std::exchange(sensors_wanted_, wanted) != wanted) {
        Q_EMIT state_changed();
        Q_EMIT telemetry_changed();
    }
}

Readiness Workbench::readiness(const std::string& test) const {
    if (!inventory_) {
        return {"Looking for devices…"};
    }
    if (inventory_->devices.empty()) {
        return {"No device was found; the overview says how to get one."};
    }
    if (choices_.devices_off.size() >= inventory_->devices.size()) {
        return {"Choose at least one device."};
    }
    Readiness readiness{.request = request_of(choices_, *inventory_, test)};
    try {
        readiness.points = make_plan(readiness.request, *inventory_);
    } catch (const InputError& error) {
        readiness.obstacle = error.what();
    }
    for (const Point& point : readiness.points) {
        readiness.expected_s += expected_seconds(point, choices_.preset, inventory_->devices);
    }
    readiness.can_start = idle() && !readiness.obstacle;
    return readiness;
}

void Workbench::run(const std::string& test) {
    const Readiness ready = readiness(test);
    if (ready.obstacle || !inventory_) {
        return;
    }
    measure([this, ready, inventory = *inventory_](const Emit& report, const std::stop_token& stop) {
        supervisor_.run(ready.request, inventory, ready.points, report, stop);
    });
}

std::optional<std::string> Workbench::rerun_obstacle() const {
    return inventory_ ? gpuwb::rerun_obstacle(session_, diagnosis_.disturbed(), *inventory_, host_name_)
                      : "Looking for devices…";
}

void Workbench::rerun() {
    if (!inventory_) {
        return;
    }
    measure([this, earlier = session_, disturbed = diagnosis_.disturbed(),
             inventory = *inventory_](const Emit& report, const std::stop_token& stop) {
        supervisor_.rerun(earlier, plan_rerun(earlier, disturbed, inventory, host_name_), inventory, report,
                          stop);
    });
}

void Workbench::measure(std::function<void(const Emit&, const std::stop_token&)> work) {
    begin(Activity::running,
          [this, work = std::move(work)](const std::stop_token& stop) -> std::function<void()> {
              // This thread folds a session of its own, which it can keep even while the window is closing.
              Session kept;
              const auto pass_on = [&](Event event) {
                  QMetaObject::invokeMethod(this, [this, event]() mutable { receive(std::move(event)); });
                  fold_into(kept, std::move(event));
              };
              work(pass_on, stop);
              if (kept.count(Status::cancelled) == kept.results.size()) {
                  return [] {};
              }
              return [this, file = QString::fromStdString(keep_session(kept).string())] {
                  file_ = file;
                  Q_EMIT informed("This run is kept in " + file);
              };
          });
}

void Workbench::stop() {
    job_.request_stop();
}

void Workbench::open(const QString& path) {
    begin(Activity::filing, [this, path](const std::stop_token&) {
        return [this, path, opened = load_session(path.toStdString())]() mutable {
            session_ = std::move(opened);
            publish_new_session(path);
        };
    });
}

void Workbench::save(const QString& path) {
    // Nothing changes the session until the activity ends, so the other thread can read it.
    begin(Activity::filing, [this, path](const std::stop_token&) {
        save_session(session_, path.toStdString());
        return [this, path] {
            file_ = path;
            Q_EMIT informed("Saved " + path);
        };
    });
}

void Workbench::begin(Activity activity, std::function<std::function<void()>(const std::stop_token&)> work) {
    if (!idle()) {
        Q_EMIT failed(running() ? "Stop the run first." : "Another file is still being read or written.");
        return;
    }
    activity_ = activity;
    job_ = std::jthread([this, work = std::move(work)](const std::stop_token& stop) {
        std::function<void()> finish;
        try {
            finish = work(stop);
        } catch (const std::exception& error) {
            finish = [this, message = QString(error.what())] { Q_EMIT failed(message); };
        }
        QMetaObject::invokeMethod(this, [this, finish = std::move(finish)] {
            activity_ = Activity::none;
            finish();
            Q_EMIT state_changed();
        });
    });
    Q_EMIT state_changed();
}

void Workbench::receive(Event event) {
    const bool starts =
        std::holds_alternative<RunStarted>(event) || std::holds_alternative<RerunStarted>(event);
    const bool ends = std::holds_alternative<RunEnded>(event);
    new_results_ = new_results_ || ends || std::holds_alternative<Result>(event);
    fold_into(session_, std::move(event));
    if (starts) {
        publish_new_session({});
    } else if (ends) {
        publish();
    } else if (!publish_timer_.isActive()) {
        publish_timer_.start();
    }
}

void Workbench::publish_new_session(const QString& file) {
    if (const QString replaced = std::exchange(file_, file); !replaced.isEmpty() && replaced != file) {
        previous_file_ = replaced;
    }
    diagnosis_ = {}; // it points into the session that is gone
    new_results_ = true;
    Q_EMIT session_replaced();
    publish();
}

void Workbench::publish() {
    publish_timer_.stop();
    const Diagnosis earlier = std::exchange(diagnosis_, diagnose(session_));
    if (std::exchange(new_results_, false) || !same_flags(earlier, diagnosis_)) {
        Q_EMIT results_changed();
    }
    Q_EMIT telemetry_changed();
}

} // namespace gpuwb::ui
