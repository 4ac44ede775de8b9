#pragma once

#include "core/model/session.hpp"

// What `--json` prints. Scripts depend on these members: add more, but never rename or remove one.
namespace gpuwb {

std::string summary_json(const Session& session);
/// `session` is a watch of the machine alone.
std::string sensors_json(const Session& session);
std::string devices_json(const Inventory& inventory);
std::string tests_json();

} // namespace gpuwb
