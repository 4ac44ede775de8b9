#pragma once

#include "core/fleet/trend.hpp"

// Trends in words, and as JSON. Dates are UTC.
namespace gpuwb {

/// Whether the card is getting worse, and in what. It does not repeat the card's label.
std::string verdict(const CardTrend& trend);

/// "steady", "18% lower".
std::string state_text(const TrendSeries& series);

/// When it began, how large it is, and what else changed then.
std::string describe(const CardTrend& trend, const TrendSeries& series, const TrendChange& change);

/// "The driver changed from 570.1 to 580.2 by 2026-12-25.", for one of the trend's `driver_changes`.
std::string driver_change_text(const CardTrend& trend, std::size_t run);

/// What `gpuwb trend --json` prints.
std::string trend_json(const std::vector<CardTrend>& trends);

} // namespace gpuwb
