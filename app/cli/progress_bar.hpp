#pragma once

#include "core/model/session.hpp"

namespace gpuwb::cli {

/// Progress on standard error: one redrawn line on a terminal, and elsewhere a line for each test.
class ProgressBar {
public:
    /// Call after every event; the bar clears itself when no point is pending.
    void show(const Session& session);

private:
    Stopwatch since_drawn_{1};
    std::string stage_;
};

} // namespace gpuwb::cli
