#pragma once

#include "core/experiments/view.hpp"
#include "core/model/session.hpp"

namespace gpuwb {

struct Limit {
    double value = 0; ///< In the unit of the metric that it binds.
    std::string name; ///< "PCIe 5 x16", "memory bus".

    bool operator==(const Limit&) const = default;
};

/// The hardware limit that binds a result, as read from the driver and never guessed. There is none where the
/// data fits the cache, or where the link was not read during the point.
std::optional<Limit> limit_of(const Session& session, const Result& result, const Subject& subject);

} // namespace gpuwb
