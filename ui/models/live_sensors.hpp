#pragma once

#include "core/views/timeline.hpp"
#include "core/worker/supervisor.hpp"

#include <QObject>
#include <QTimer>

#include <thread>

namespace gpuwb::ui {

/// The machine as it is now: the recent readings, as a session whose watch is the last two seconds.
class LiveSensors : public QObject {
    Q_OBJECT

public:
    /// `supervisor` outlives it.
    explicit LiveSensors(const Supervisor& supervisor);

    /// Never waits. Switching on starts afresh.
    void set_on(bool on);

    /// It has no watch until there are readings to judge.
    [[nodiscard]] const Session& session() const { return session_; }
    [[nodiscard]] const Diagnosis& diagnosis() const { return diagnosis_; }
    /// With the findings of all the time that it shows.
    [[nodiscard]] Timeline timeline() const;

Q_SIGNALS:
    /// Twice a second.
    void changed();

private:
    void publish();

    const Supervisor* supervisor_;
    Session session_;
    Diagnosis diagnosis_;
    Stopwatch clock_;
    QTimer timer_;
    std::jthread monitor_;
};

} // namespace gpuwb::ui
