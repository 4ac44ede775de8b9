#pragma once

#include "core/views/table.hpp"

namespace gpuwb {

/// The root ports, switches and cards, drawn as a tree in the first column. No rows without a card on the
/// bus.
Table pcie_tree(const std::vector<DeviceInfo>& devices);

/// The session's, if the test has such a view.
Table pcie_tree_for(const Session& session, const std::string& test);

} // namespace gpuwb
