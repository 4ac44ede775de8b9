#include "core/experiments/peer/peer.hpp"

namespace gpuwb::peer {
namespace {

constexpr std::uint64_t latency_bytes = 8;

std::uint64_t usual_size(const Scope& scope) {
    return std::min(scope.on_cpu() ? 16 * mib : scope.by_preset(64 * mib, 256 * mib, 256 * mib),
                    scope.roomy_bytes());
}

std::vector<std::uint64_t> destinations_of(const Scope& scope) {
    std::vector<std::uint64_t> numbers;
    for (const DeviceInfo& other : scope.peers) {
        if (can_copy_between(*scope.device, other)) {
            numbers.push_back(number_in_id(other));
        }
    }
    numbers = scope.values(key::to, numbers);
    std::erase(numbers, number_in_id(*scope.device));
    return numbers;
}

} // namespace

bool can_copy_between(const DeviceInfo& from, const DeviceInfo& to) {
    return from.api == to.api && from.driver == to.driver && from.kind == to.kind && from.card != to.card;
}

const DeviceInfo* destination_of(const Params& params, const DeviceInfo& from,
                                 const std::vector<DeviceInfo>& all) {
    const auto found = std::ranges::find_if(all, [&](const DeviceInfo& other) {
        return can_copy_between(from, other) && key::to.find(params) == number_in_id(other);
    });
    return found != all.end() ? &*found : nullptr;
}

std::vector<DeviceInfo> companions_of(const DeviceInfo& device, const std::vector<DeviceInfo>& peers) {
    std::vector<DeviceInfo> like;
    std::ranges::copy_if(peers, std::back_inserter(like),
                         [&](const DeviceInfo& other) { return other.kind == device.kind; });
    std::ranges::stable_partition(like, [&](const DeviceInfo& other) { return other.api == device.api; });
    const bool has_other_cards = std::ranges::count(like, device.card, &DeviceInfo::card) < std::ssize(like);
    std::vector<DeviceInfo> companions;
    for (const DeviceInfo& other : like) {
        if ((other.card != device.card) == has_other_cards &&
            std::ranges::count(companions, other.card, &DeviceInfo::card) == 0) {
            companions.push_back(other);
        }
    }
    return companions;
}

std::vector<Params> plan(const Scope& scope) {
    if (scope.on_cpu() && std::ranges::count(scope.peers, DeviceKind::gpu, &DeviceInfo::kind) > 0) {
        return {};
    }
    const std::vector<std::uint64_t> destinations = destinations_of(scope);
    const std::vector<Route> routes = scope.values(key::route, all_values<Route>());
    const bool has_companions = !companions_of(*scope.device, scope.peers).empty();
    std::vector<Params> points;
    for (const std::uint64_t size : scope.values(key::size, {usual_size(scope), latency_bytes})) {
        for (const Route route : routes) {
            if (is_between_cards(route)) {
                for (const std::uint64_t to : destinations) {
                    points.push_back({key::route(route), key::to(to), key::size(size)});
                }
            } else if (scope.is_set(key::route) ? scope.is_set(key::size) || size != latency_bytes
                                                : has_companions && size >= least_rate_bytes) {
                points.push_back({key::route(route), key::size(size)});
            }
        }
    }
    // One point stands for all that cannot be made, and says why.
    if (const auto route = std::ranges::find_if(routes, is_between_cards);
        route != routes.end() && destinations.empty() && !scope.is_set(key::to)) {
        points.push_back({key::route(*route), key::size(usual_size(scope))});
    }
    return points;
}

Footprint footprint(const Params& params, const DeviceInfo& /*device*/) {
    const std::uint64_t size = key::size.of(params);
    return {.device_buffers = {size, size}, .host_bytes = 4 * size};
}

} // namespace gpuwb::peer
