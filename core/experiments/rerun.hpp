#pragma once

#include "core/model/session.hpp"

namespace gpuwb {

/// Puts the results in the order in which they would be measured again: device by device.
/// Throws InputError if `here` and `host` are not the hardware that they came from, or if the session, which
/// may be anyone's file, asks for a point that no command line could.
std::vector<std::size_t> plan_rerun(const Session& session, std::vector<std::size_t> results,
                                    const Inventory& here, const std::string& host);

} // namespace gpuwb
