#pragma once

#include <QObject>

#include <deque>
#include <thread>

namespace gpuwb::ui {

/// Does slow work on another thread, one piece after the other, and brings each outcome back to its own.
/// Destroying it stops the piece in hand and waits for it, so it belongs last among its owner's members.
class Errands : public QObject {
    Q_OBJECT

public:
    /// Runs on the other thread, and gives a function to be run on this one.
    using Work = std::function<std::function<void()>(const std::stop_token&)>;

    void start(Work work);
    /// Drops the pieces that wait, and asks the one in hand to stop.
    void stop();
    [[nodiscard]] bool busy() const { return working_ || !waiting_.empty(); }

Q_SIGNALS:
    /// The message of an exception that a piece threw.
    void failed(const QString& message);
    /// A piece has ended, well or not.
    void ended();

private:
    void start_next();

    std::deque<Work> waiting_;
    bool working_ = false;
    std::jthread thread_;
};

} // namespace gpuwb::ui
