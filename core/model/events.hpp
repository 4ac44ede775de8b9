#pragma once

#include "core/model/session.hpp"

namespace gpuwb {

struct RunStarted {
    std::string started;
    Request request;
    Inventory inventory;
    std::vector<Point> points;
};

struct RunEnded {
    double time_s = 0;
};

/// A Result is for the first pending point.
using Event = std::variant<RunStarted, HostInfo, Result, HostSample, GpuSample, SensorGap, RunEnded>;

/// Folds one event into the session. Points still pending when the run ends become `cancelled`.
void fold_into(Session& session, Event event);

} // namespace gpuwb
