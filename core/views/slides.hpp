#pragma once

#include "core/experiments/experiment.hpp"
#include "core/views/comparison.hpp"

namespace gpuwb {

/// One question, which one view's plot answers.
struct Slide {
    const Experiment* experiment = nullptr;
    const View* view = nullptr;

    [[nodiscard]] const std::string& question() const;
    bool operator==(const Slide&) const = default;
};

/// A slide for each view that has something of its own to plot, in the catalogue's order.
std::vector<Slide> slides_of(const Session& session, const Diagnosis& diagnosis);
/// Those in which at least that many sides have something to plot.
std::vector<Slide> slides_of(const Comparison& comparison, std::size_t least_sides = 2);

/// What the slide's plot shows, in one sentence; in a comparison, a second may say why.
std::string answer_of(const Session& session, const Diagnosis& diagnosis, const Slide& slide);
std::string answer_of(const Comparison& comparison, const Slide& slide);

} // namespace gpuwb
