#pragma once

#include "backends/api/backend.hpp"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace gpuwb {

/// A transfer on another device, which a thread of its own repeats while it is switched on.
///
/// Every call waits for that thread. It throws Unsupported if the other device has failed, since the device
/// that is being measured is none the worse for that.
class SideTransfer {
public:
    using Open = std::function<std::shared_ptr<Device>()>;

    /// `open` is called on the new thread. `device_id` is for messages.
    SideTransfer(const Open& open, std::string device_id, const TransferSpec& spec);
    SideTransfer(const SideTransfer&) = delete;
    SideTransfer& operator=(const SideTransfer&) = delete;
    ~SideTransfer();

    void set(bool on);
    /// Verifies what it has moved.
    void finish();

private:
    enum class State { starting, resting, working, ended };

    void work(const Open& open, const TransferSpec& spec);
    /// Waits while it is to rest. False once it is to end.
    bool goes_on();
    void ask_for(State wanted);

    std::string device_id_;
    std::mutex mutex_;
    std::condition_variable changed_;
    State wanted_ = State::resting;
    State state_ = State::starting;
    std::optional<std::string> failure_;
    std::jthread thread_;
};

} // namespace gpuwb
