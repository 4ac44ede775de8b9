#pragma once

#include "core/model/session.hpp"

namespace gpuwb::ui {

/// Gives a saved session back piece by piece, in the order and at the times in which it was measured.
class Replay {
public:
    explicit Replay(Session whole) : whole_(std::move(whole)) {}

    /// The session as its run began: every point pending, and no reading.
    [[nodiscard]] Session beginning() const;
    /// Adds to `shown`, which `beginning` gave, what was known at that time of the session's clock.
    void advance(Session& shown, double time_s) const;
    [[nodiscard]] double length_s() const { return whole_.duration_s; }
    [[nodiscard]] Session take_whole() { return std::move(whole_); }

private:
    Session whole_;
};

} // namespace gpuwb::ui
