#pragma once

#include "core/views/chart.hpp"
#include "core/views/comparison.hpp"
#include "core/views/table.hpp"

// A comparison as it is told to an audience, in slides and at the head of a report.
namespace gpuwb {

/// A question, its answer, and a chart or a table that shows it.
struct StoryPart {
    std::string id; ///< The same for the same question, whatever the figures are.
    std::string question;
    std::string answer;
    Chart chart;
    Table table;
};

/// The question and what differs; each difference with its reason, the largest first; what is the same, and
/// why; and which side suits which work. Empty if no headline is common to two sides.
///
/// It follows the first baseline and up to three of the sides that are held against it.
std::vector<StoryPart> story_of(const Comparison& comparison);

} // namespace gpuwb
