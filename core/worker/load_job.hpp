#pragma once

#include "core/worker/outbox.hpp"

#include <atomic>

// The side of a Load that does the work.
namespace gpuwb {

/// Starts and stops the load's threads.
class LoadSwitch {
public:
    /// Switching off waits, for a few seconds at most, until no step is under way.
    void set(bool on);
    /// Repeats `step` whenever the switch is on.
    [[noreturn]] void work(const std::function<void()>& step);

private:
    std::atomic<bool> on_;
    std::atomic<int> working_;
};

/// Answers Alive once the load is ready, or Refusal.
[[noreturn]] void perform_load(const LoadJob& job, LoadSwitch& load_switch, Outbox& outbox);

} // namespace gpuwb
