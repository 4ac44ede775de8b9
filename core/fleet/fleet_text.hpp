#pragma once

#include "core/fleet/fleet.hpp"
#include "core/views/comparison.hpp"
#include "core/views/table.hpp"

// A fleet in words, and as JSON.
namespace gpuwb {

/// Names the odd machines, or says that there are none, or why that cannot be told.
std::string verdict(const Fleet& fleet);

/// What was left out, and what limits the verdict.
std::vector<std::string> notes_on(const Fleet& fleet);

/// What sets the row apart, and the likely cause. It does not repeat the row's label.
std::string describe(const FleetRow& row);

/// "Slow", "Usual".
std::string word_for(RowState state);

/// A row for each of the fleet's. A cell has the speed against the median's, or with no median the figure.
Table heat_map(const Fleet& fleet);
constexpr const char* heat_map_legend =
    "Each percentage is a speed against the median of the card's model. ██ is slow, ?? unsure and ++ fast.";

/// A comparison holds all against its first session, and so misses an odd one there. This names any odd card
/// among three sessions or more; otherwise it is empty.
std::string odd_one_among(const Comparison& comparison);

/// What `gpuwb fleet --json` prints.
std::string fleet_json(const Fleet& fleet);

/// "22% lower", or for a time "28% longer", for a figure that is `speed` times as fast.
std::string change_text(const HeadlineFigure& figure, double speed);

} // namespace gpuwb
