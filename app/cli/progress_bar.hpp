#pragma once

#include "core/model/session.hpp"

#include <map>
#include <mutex>

namespace gpuwb::cli {

/// Progress on standard error: one redrawn line on a terminal, and elsewhere a line for each test. Several
/// machines may share it, each from its own thread; the name of a run's only machine is empty.
class ProgressBar {
public:
    /// Call after every event; the bar clears itself when no point is pending.
    void show(const std::string& machine, const Session& session);
    /// Puts a message above the bar.
    void say(const std::string& machine, const std::string& message);

private:
    struct State {
        Stopwatch since_drawn{1};
        std::string stage;
        std::string line;
    };

    void draw(std::size_t columns) const;

    std::mutex mutex_;
    std::map<std::string, State> states_;
};

} // namespace gpuwb::cli
