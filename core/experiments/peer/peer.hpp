#pragma once

#include "backends/api/specs.hpp"
#include "core/experiments/experiment.hpp"

// Several cards in one machine: copies between them, and their transfers with the host at the same time.

namespace gpuwb::peer {

constexpr const char* test_id = "peer";

/// The last two are between the host and every card at once.
enum class Route { direct, through_host, uploads, downloads };
constexpr auto names(Route /*tag*/) {
    return std::to_array<std::string_view>({"direct", "through-host", "uploads", "downloads"});
}

constexpr bool is_between_cards(Route route) {
    return route == Route::direct || route == Route::through_host;
}

namespace key {
constexpr ChoiceKey<Route> route{"route"};
constexpr AmountKey to{"to"}; ///< The number in the other device's id. Absent if there is no other.
constexpr AmountKey size{"size"};
} // namespace key

namespace metric {
constexpr const char* throughput = "throughput";
constexpr const char* copy_time = "copy_time";
constexpr const char* slowdown = "slowdown";
constexpr const char* alone = "alone";
constexpr const char* together = "together";
} // namespace metric

/// A smaller copy shows the latency, and so is given as a time.
constexpr std::uint64_t least_rate_bytes = mib;

Experiment experiment();

std::vector<Params> plan(const Scope& scope);
Footprint footprint(const Params& params, const DeviceInfo& device);
Measurement measure(const Params& params, Bench& bench);
void explain(const Session& session, Diagnosis& diagnosis);

/// Whether one driver has both, as different cards of one kind.
bool can_copy_between(const DeviceInfo& from, const DeviceInfo& to);
/// The device among `all` that a point's `to` names; null if there is none.
const DeviceInfo* destination_of(const Params& params, const DeviceInfo& from,
                                 const std::vector<DeviceInfo>& all);
/// Those that transfer beside `device`: one for each other card of its kind or, if there is none, its own
/// card through another API.
std::vector<DeviceInfo> companions_of(const DeviceInfo& device, const std::vector<DeviceInfo>& peers);

} // namespace gpuwb::peer
