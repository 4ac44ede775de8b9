#include "core/runner/output.hpp"

#include "core/reports/export.hpp"
#include "core/reports/replacing.hpp"
#include "core/storage/session_file.hpp"

namespace gpuwb {

bool names_a_report(const std::filesystem::path& file) {
    const ReportFormat format = format_if_any(file).value_or(ReportFormat::gpuwb);
    return format != ReportFormat::gpuwb && format != ReportFormat::json; // a session is JSON too
}

void check_output(const std::filesystem::path& file) {
    names_a_report(file) ? check_exportable(file) : check_replaceable(file, OutputKind::session);
}

std::optional<Notice> write_output(const Session& session, const std::filesystem::path& file) {
    if (names_a_report(file)) {
        return export_report(
            {.file = file, .sessions = {{std::make_shared<const Session>(session), file.stem().string()}}});
    }
    std::optional<Notice> replaced = make_way_for(file, OutputKind::session);
    save_session(session, file);
    return replaced;
}

std::string free_file_name(const std::string& machine, std::set<std::string>& taken) {
    constexpr std::size_t longest = 60;
    std::string stem;
    for (const char c : machine) {
        if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '@' || c == '.' || c == '_') {
            stem += c;
        } else if (!stem.empty() && !stem.ends_with('-')) {
            stem += '-';
        }
    }
    stem.erase(0, stem.size() - std::min(stem.size(), longest));
    std::string name = stem;
    for (int number = 2; !taken.insert(name).second; ++number) {
        name = stem + "-" + std::to_string(number);
    }
    return name;
}

} // namespace gpuwb
