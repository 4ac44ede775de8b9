#pragma once

#include <string>
#include <vector>

namespace gpuwb {

/// The hosts in a list as people type or save one, each once and in order. Names stand between spaces, commas
/// or lines, and may have ranges as in "gpu[01-04,07]". Comments after #, settings such as "slots=4" and
/// headings such as "[gpus]" are passed over. Throws InputError.
std::vector<std::string> hosts_in(std::string text);

} // namespace gpuwb
