#pragma once

#include "core/model/notice.hpp"
#include "core/model/session.hpp"

#include <filesystem>
#include <set>

// The file that the user names for a session. One whose name ends as a report's does gets that report, and
// any other the session itself. What may be written over is in core/reports/replacing.hpp.
namespace gpuwb {

bool names_a_report(const std::filesystem::path& file);

/// Refuses a file that write_output could not write, short of a full disk. Throws InputError.
void check_output(const std::filesystem::path& file);

/// The notice says where a session that the file held is kept. Throws InputError, and the file is then as it
/// was.
std::optional<Notice> write_output(const Session& session, const std::filesystem::path& file);

/// A part of a file's name for a machine, which is then `taken`: "ada@lab-3" stays, and "srun -p h100"
/// becomes "srun-p-h100".
std::string free_file_name(const std::string& machine, std::set<std::string>& taken);

} // namespace gpuwb
