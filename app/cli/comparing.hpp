#pragma once

#include "core/views/sides.hpp"

// The commands that read several sessions. Each gives the exit code, and throws bad input as an InputError.
namespace gpuwb::cli {

struct Selection {
    std::vector<std::string> files;   ///< The baseline first.
    std::vector<std::string> devices; ///< Empty: all. Within one session, the baseline first.
};

int compare_files(const Selection& selection, bool json, bool fail_on_regression);

struct ExportOptions {
    std::string output;
    bool compare = false; ///< One session's devices.
    bool anonymous = false;
    std::optional<std::string> title;
    std::optional<std::string> notes;
};

int export_files(const Selection& selection, const ExportOptions& options);

/// What `compare` prints for these sessions, with no line end after the last line.
std::string comparison_output(const std::vector<NamedSession>& sessions, bool json);

} // namespace gpuwb::cli
