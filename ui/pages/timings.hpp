#pragma once

#include "ui/models/workbench.hpp"

class QWidget;

namespace gpuwb::ui {

/// Prints a line of JSON on standard output when the window is first painted, when the devices are listed,
/// when a session is on screen, and when a run has ended, with the longest stall of the event loop during it.
class Timings : public QObject {
public:
    /// The event loop must run for this long after the last thing that is to be timed.
    static constexpr int linger_ms = 200;

    Timings(QWidget& window, const Workbench& workbench);

private:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void follow_state();
    void beat();

    QWidget* window_;
    const Workbench* workbench_;
    bool painted_ = false;
    bool listed_ = false;
    bool ending_ = false;
    QTimer heart_;
    Stopwatch since_beat_;
    double cpu_at_beat_s_ = 0;
    double longest_s_ = 0;
    double longest_cpu_s_ = 0;
};

} // namespace gpuwb::ui
