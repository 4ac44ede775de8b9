#pragma once

#include "core/model/device.hpp"
#include "core/model/telemetry.hpp"
#include "core/system/process.hpp"

#include <stop_token>

namespace gpuwb {

/// A load ends by itself after this long.
constexpr unsigned longest_load_s = 600;

/// A load of ours, in a process named gpuwb-load-KIND. It ends with this object, or with this process however
/// that ends. Both calls block, and throw std::runtime_error with the reason if the load cannot run.
class Load {
public:
    /// Starts it switched off. `device` is the one that a GPU load runs on.
    Load(const std::vector<std::string>& worker_command, LoadKind kind, const DeviceInfo& device,
         std::stop_token stop = {});

    [[nodiscard]] LoadKind kind() const { return kind_; }
    /// Switching off returns once the last piece of work is done.
    void set(bool on);
    /// Returns when the load has reached its time limit or died, or on a stop.
    void wait();

private:
    void await_answer();

    LoadKind kind_;
    std::stop_token stop_;
    Process process_;
};

} // namespace gpuwb
