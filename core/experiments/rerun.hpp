#pragma once

#include "core/model/session.hpp"

namespace gpuwb {

/// Why the results cannot be measured again on this host, if they cannot.
std::optional<std::string> rerun_obstacle(const Session& session, const std::vector<std::size_t>& results,
                                          const Inventory& here, const std::string& host);

/// Puts the results in the order in which they would be measured again: device by device.
/// Throws InputError for an obstacle, or if the session, which may be anyone's file, asks for a point that no
/// command line could.
std::vector<std::size_t> plan_rerun(const Session& session, std::vector<std::size_t> results,
                                    const Inventory& here, const std::string& host);

/// Whether the request's results belong with the session's: it is a run of this release on the same host,
/// devices and drivers.
bool can_add_to(const Session& session, const Request& request, const Inventory& here,
                const std::string& host);

} // namespace gpuwb
