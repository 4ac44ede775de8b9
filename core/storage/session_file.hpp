#pragma once

#include "core/model/session.hpp"

#include <filesystem>

namespace gpuwb {

constexpr std::uint64_t session_format_version = 1;
constexpr std::uint64_t largest_session_bytes = 2 * gib;

std::string encode_session(const Session& session);
/// Throws InputError, with a message that calls the text `name`.
Session decode_session(std::string_view text, const std::string& name);

/// Both throw InputError. A save that fails leaves the earlier file as it was.
Session load_session(const std::filesystem::path& file);
void save_session(const Session& session, const std::filesystem::path& file);

/// Where runs are kept; it may not exist yet. Throws InputError if the user has no data folder.
std::filesystem::path kept_runs_folder();

} // namespace gpuwb
