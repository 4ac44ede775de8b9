#pragma once

#include "core/model/session.hpp"

namespace gpuwb {

struct RunStarted {
    std::string started;
    Request request;
    Inventory inventory;
    std::vector<Point> points;
    std::vector<PastFigure> past;
};

/// Takes the place of RunStarted. The results that `indices` name become pending, in that order.
struct RerunStarted {
    std::string started;
    Session earlier;
    std::vector<std::size_t> indices;
    /// If this adds a test, `points` become pending instead, and `indices` name the results that they
    /// replace.
    std::optional<Request> added;
    std::vector<Point> points;
};

/// Another attempt, within the run, at a point that has a result. That result is kept among the superseded.
struct MeasuredAgain {
    Result result;
};

struct RunEnded {
    double time_s = 0;
};

/// A Result is for the first pending point. An Inventory lists the cards that a watch's sensors found. A
/// ProgramTrace takes the place of the one before.
using Event = std::variant<RunStarted, RerunStarted, HostInfo, Inventory, Result, HostSample, GpuSample,
                           SensorGap, Baseline, Watch, RunEnded, CardStatus, MeasuredAgain, ProgramTrace>;

/// Folds one event into the session. Points still pending when the run ends get back the results that they
/// were to replace, or else become `cancelled`.
void fold_into(Session& session, Event event);

/// Drops the readings that ended before `time_s`, so that live sensors need bounded memory. The status that
/// each card had at that time stays.
void forget_before(Session& session, double time_s);

} // namespace gpuwb
