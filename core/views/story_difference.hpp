#pragma once

#include "core/views/story.hpp"

namespace gpuwb {

/// Null if the pairing lacks it.
const Contrast* headline_in(const Pairing& pairing, const std::string& title);

/// One headline that differs in some of these pairings, which have one baseline.
StoryPart difference_part(const Comparison& comparison, const std::vector<const Pairing*>& pairings,
                          const Experiment& experiment, const Headline& headline);

} // namespace gpuwb
