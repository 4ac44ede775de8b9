#pragma once

#include "ui/models/live_sensors.hpp"
#include "ui/models/own_loads.hpp"

#include <QObject>
#include <QTimer>

#include <set>
#include <thread>

namespace gpuwb::ui {

/// What the user has chosen for the next run.
struct Choices {
    std::set<std::string> devices_off;
    Preset preset = Preset::quick;
    std::map<std::string, std::vector<std::string>> settings; ///< By test, each "NAME=V[,V...]".
};

/// Whether a run can start, and what it would be.
struct Readiness {
    std::optional<std::string> obstacle;
    Request request;
    std::vector<Point> points;
    double expected_s = 0;
    bool can_start = false; ///< There is no obstacle, and nothing else is under way.
};

/// The window's state, with no widget in it. Listing, measuring and file access happen on other threads; all
/// members and signals belong to the thread that made it.
class Workbench : public QObject {
    Q_OBJECT

public:
    /// Starts listing the devices.
    explicit Workbench(Supervisor supervisor = {});

    /// Nothing until the devices are listed.
    [[nodiscard]] const std::optional<Inventory>& inventory() const { return inventory_; }
    [[nodiscard]] const Session& session() const { return session_; }
    [[nodiscard]] const Diagnosis& diagnosis() const { return diagnosis_; }
    [[nodiscard]] bool has_session() const {
        return !session_.results.empty() || !session_.pending.empty() || session_.watch;
    }
    /// Where the session was opened from, saved to or kept; empty during a run.
    [[nodiscard]] const QString& file() const { return file_; }
    [[nodiscard]] bool running() const { return activity_ == Activity::running; }
    [[nodiscard]] bool idle() const { return activity_ == Activity::none; }

    [[nodiscard]] OwnLoads& loads() { return loads_; }
    [[nodiscard]] const LiveSensors& sensors() const { return sensors_; }
    /// The live sensors run, and take the session's place in the strip and the findings, while there is no
    /// session or they are asked for. During a run only the run's own are read.
    [[nodiscard]] bool shows_sensors() const { return !running() && (sensors_wanted_ || !has_session()); }
    void want_sensors(bool wanted);

    [[nodiscard]] const Choices& choices() const { return choices_; }
    void choose(Choices choices);
    /// For one test, or for all that need not be named if `test` is empty.
    [[nodiscard]] Readiness readiness(const std::string& test = {}) const;

    /// Every run is kept in the user's data folder when it ends, so that neither the next run nor closing the
    /// window loses it.
    void run(const std::string& test = {});
    /// Measures the session's disturbed points again, into a new session that has the others too.
    void rerun();
    [[nodiscard]] std::optional<std::string> rerun_obstacle() const;
    void stop();
    /// A file that cannot be opened leaves the current session as it is.
    void open(const QString& path);
    void save(const QString& path);
    /// The file of the session that the current one replaced; empty if there is none.
    [[nodiscard]] const QString& previous_file() const { return previous_file_; }

Q_SIGNALS:
    /// The inventory, the choices, the file or the activity.
    void state_changed();
    /// Another session has taken the place of the last.
    void session_replaced();
    // During a run these two come at most ten times a second: the window's own work is load on the host.
    void results_changed();
    void telemetry_changed();
    void informed(const QString& message);
    void failed(const QString& message);

private:
    enum class Activity { none, running, filing };

    /// Runs `work` on another thread, and then the function that it returns on this one.
    void begin(Activity activity, std::function<std::function<void()>(const std::stop_token&)> work);
    using Emit = std::function<void(Event)>;
    void measure(std::function<void(const Emit&, const std::stop_token&)> work);
    void receive(Event event);
    void publish_new_session(const QString& file);
    void publish();

    OwnLoads loads_;
    Supervisor supervisor_;
    LiveSensors sensors_{supervisor_};
    std::string host_name_ = Supervisor::local_host_name();
    bool sensors_wanted_ = false;
    std::optional<Inventory> inventory_;
    Choices choices_;
    Session session_;
    Diagnosis diagnosis_;
    QString file_;
    QString previous_file_;
    Activity activity_ = Activity::none;
    bool new_results_ = false;
    QTimer publish_timer_;
    // Last, so that they are stopped and joined before anything that they use is destroyed.
    std::jthread lister_;
    std::jthread job_;
};

} // namespace gpuwb::ui
