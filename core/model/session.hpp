#pragma once

#include "core/model/device.hpp"
#include "core/model/request.hpp"
#include "core/model/result.hpp"
#include "core/model/telemetry.hpp"

#include <deque>

namespace gpuwb {

std::string product_version();

/// The machine that the worker ran on.
struct HostInfo {
    std::string name;
    std::string system;
    std::string cpu;

    bool operator==(const HostInfo&) const = default;
};

/// "lab-3 (Debian 12, Linux 6.1; Xeon 8480)", less whatever is unknown.
std::string describe(const HostInfo& host);

/// One run. Only `fold_into` (events.hpp) and the file reader change it.
struct Session {
    std::string product_version;
    std::string started; ///< UTC, as 2026-12-25T12:00:00Z.
    double duration_s = 0;
    Request request;
    HostInfo host;
    std::vector<DeviceInfo> devices; ///< All that were found, measured or not.
    std::vector<Problem> problems;
    std::vector<Result> results;
    Telemetry telemetry;
    std::deque<Point> pending; ///< Still to measure, in order; empty once the run has ended. Not stored.

    [[nodiscard]] std::size_t count(Status status) const;
    [[nodiscard]] std::size_t failures() const;
    /// The device's short_label, or the id if it is not listed.
    [[nodiscard]] std::string label_of(const std::string& device_id) const;
    bool operator==(const Session&) const = default;
};

} // namespace gpuwb
