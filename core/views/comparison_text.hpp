#pragma once

#include "core/views/comparison.hpp"

// A comparison in words.
namespace gpuwb {

/// How many times as fast the other side is; 1 if that is unknown.
double ratio_of(const Contrast& contrast);
/// Clearly, either way.
bool differs(const Contrast& contrast);
/// The headlines that differ, the largest gap first.
std::vector<const Contrast*> differences_in(const Pairing& pairing);
/// "1.43× faster", of the other side.
std::string gap_text(const Contrast& contrast);

/// "1.43× faster", "same (1.01×)", "not comparable".
std::string change_text(const Judgement& judgement);

/// The other side's label, "against", and the baseline's.
std::string pairing_text(const Comparison& comparison, const Pairing& pairing);

/// Why a headline differs: nothing, or sentences that each start with a space.
std::string explanation(const Side& baseline, const Side& other, const Contrast& headline);

/// One headline, with what explains it: how much faster or slower it is, and why.
std::string sentence(const Comparison& comparison, const Pairing& pairing, const Contrast& headline);

/// A short paragraph for each pairing, and one for any sides that have no counterpart.
std::vector<std::string> sentences(const Comparison& comparison);

/// The whole in a sentence or two.
std::string verdict(const Comparison& comparison);

} // namespace gpuwb
