#pragma once

#include "core/views/table.hpp"

namespace gpuwb {

/// A titled table of two columns: a sensor, and its mean reading or "unknown".
struct Readings {
    std::string title;
    Table table;
};

/// The host's, then each card's, over the session's watch; none if it has no watch.
std::vector<Readings> readings_of(const Session& session);

/// "Other programs 0.1 of 16 cores; H100 345 MHz, 72 W, 31 °C".
std::string readings_line(const Session& session);

} // namespace gpuwb
