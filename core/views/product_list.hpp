#pragma once

#include "core/experiments/gemm/breakdown.hpp"
#include "core/views/chart.hpp"
#include "core/views/sides.hpp"
#include "core/views/table.hpp"

// The user's list of matrix products, and the number types' errors. Where a table holds several breakdowns,
// its first column tells them apart.
namespace gpuwb {

/// A bar for each product, the longest first. The shortest of a long list share one.
Chart list_chart(const std::vector<Layer>& layers);

/// Each product's times and its limit, and the total. `with_bars` draws the shares in text.
Table list_table(const Session& session, std::span<const gemm::Breakdown> breakdowns, bool with_bars);

/// No rows if nothing was tried.
Table savings_table(const Session& session, std::span<const gemm::Breakdown> breakdowns);

/// Where the time of each of the session's breakdowns goes, and what would change it; one paragraph each.
std::vector<std::string> list_summaries(const Session& session);

/// For each list that both sides measured whole, a sentence with the two totals, which starts with a space.
std::string list_totals(const Side& baseline, const Side& other);

/// The product test's view of that kind.
const View& gemm_view(ViewKind kind);

/// A row for each device and type.
Table errors_table(const Session& session);

} // namespace gpuwb
