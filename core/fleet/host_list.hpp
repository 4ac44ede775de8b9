#pragma once

#include <string>
#include <vector>

namespace gpuwb {

/// The hosts in a list as people type or save one, each once and in order. Names stand between spaces, commas
/// or lines, and may have ranges as in "gpu[01-04,07]". Comments after #, settings such as "slots=4" and
/// headings such as "[gpus]" are passed over. Throws InputError.
std::vector<std::string> hosts_in(std::string text);

/// The same, but a file of several lines must have one host or range on each, so that no title or second
/// column is taken for hosts. Errors name the line.
std::vector<std::string> hosts_in_file(const std::string& file);

} // namespace gpuwb
