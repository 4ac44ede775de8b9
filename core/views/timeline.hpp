#pragma once

#include "core/diagnosis/diagnosis.hpp"

namespace gpuwb {

/// One sensor of one card or of the host. A NaN value marks a gap between readings.
struct Trace {
    std::optional<std::size_t> device; ///< Decides the colour; none for the host.
    std::vector<double> times_s;
    std::vector<double> values;
};

/// Traces of one quantity, on one scale from 0 to `top`.
struct Lane {
    std::string title;
    std::string unit;
    double top = 0;
    std::vector<Trace> traces;
    double latest = 0;
    double peak = 0;

    /// "1980 MHz".
    [[nodiscard]] std::string text(double value) const;
};

struct Band {
    Span span;
    std::string label;
    std::optional<std::size_t> device; ///< Decides the colour of a test's band.
};

/// How far back the live sensors are shown.
constexpr double live_history_s = 30;

struct Timeline {
    Span span;
    bool live = false;
    std::vector<Lane> lanes;    ///< Only those with readings.
    std::vector<Band> tests;    ///< What was being measured.
    std::vector<Band> loads;    ///< Ours, switched on by the user.
    std::vector<Band> findings; ///< Labelled with the finding's id.
};

Timeline make_timeline(const Session& session, const Diagnosis& diagnosis);

/// A line for each band and reading at that time; empty if there are none.
std::string read_out(const Timeline& timeline, double time_s);

} // namespace gpuwb
