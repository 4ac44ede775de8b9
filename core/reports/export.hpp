#pragma once

#include "core/reports/document.hpp"
#include "core/views/sides.hpp"

#include <filesystem>
#include <stop_token>

namespace gpuwb {

enum class ReportFormat { html, pdf, md, csv, gpuwb };
constexpr auto names(ReportFormat /*tag*/) {
    return std::to_array<std::string_view>({"html", "pdf", "md", "csv", "gpuwb"});
}

/// By the extension, in any case. Throws InputError.
ReportFormat format_of(const std::filesystem::path& file);

struct ChosenSide {
    std::uint64_t source = 0; ///< As a Side's.
    std::string device;
};

/// A report to write: of a comparison if there are several sessions or any chosen sides, else of the session.
struct Export {
    std::filesystem::path file;
    std::vector<NamedSession> sessions;
    std::optional<std::vector<ChosenSide>> chosen; ///< Only these, with the baseline first.
    bool anonymous = false;
    std::optional<std::string> title; ///< In place of the session's.
    std::optional<std::string> notes;
};

/// Writes the file whole or not at all. HTML and PDF are drawn by the program `drawing_program` beside this
/// one, so the caller needs no Qt, and a window can call this on any thread. Throws InputError.
void export_report(Export job, const std::stop_token& stop = {});
constexpr const char* drawing_program = "gpuwb-report";

/// Throws InputError if the job has nothing to compare.
Document document_of(const Export& job, bool with_plots);

} // namespace gpuwb
