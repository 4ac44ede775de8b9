#pragma once

#include "core/fleet/trend.hpp"
#include "core/views/chart.hpp"

namespace gpuwb {

/// One headline over a card's runs, which stand evenly apart. Marks show changes of driver and of level.
Chart trend_chart(const CardTrend& trend, const TrendSeries& series);

} // namespace gpuwb
