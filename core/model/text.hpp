#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace gpuwb {

/// ASCII only, whatever the locale.
std::string lowercase(std::string_view text);

/// Drops white space and NULs at both ends.
std::string_view trim(std::string_view text);

/// The trimmed pieces between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);

std::string join(const std::vector<std::string>& pieces, std::string_view separator = ", ");

/// "a, b and c".
std::string listed(std::vector<std::string> items);

/// "1 point", "2 points".
std::string counted(std::size_t count, std::string_view noun);

/// The words as a shell would read them back.
std::string shell_words(const std::vector<std::string>& words);

/// Drops Unicode's direction marks and overrides, with which a name could reverse the text that follows it.
std::string without_direction_controls(std::string_view text);

/// Drops those and replaces control characters, so that text from a driver or a file cannot steer a terminal.
std::string printable(std::string_view text);

} // namespace gpuwb
