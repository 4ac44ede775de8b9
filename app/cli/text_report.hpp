#pragma once

#include "core/model/session.hpp"

// Text for a terminal, with no line end after the last line.
namespace gpuwb::cli {

std::string devices_text(const Inventory& inventory);
std::string tests_text();
/// `session` is a watch of the machine alone.
std::string sensors_text(const Session& session);

/// Every result, then the headlines, findings and verdict, which thus stay on the screen.
std::string session_text(const Session& session);

} // namespace gpuwb::cli
