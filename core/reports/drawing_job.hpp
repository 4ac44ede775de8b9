#pragma once

#include "core/reports/export.hpp"

#include <iosfwd>

// How an Export travels to the drawing program's standard input: a line of JSON, then a line for each
// session. It has been made anonymous by then. Both ends must be of one release.
namespace gpuwb {

std::string encode_drawing_job(const Export& job);
/// Throws InputError.
Export read_drawing_job(std::istream& input);

} // namespace gpuwb
