#include "app/cli/page.hpp"

#include "core/model/text.hpp"

namespace gpuwb::cli {
namespace {

std::size_t width_of(std::string_view utf8) {
    return std::ranges::count_if(utf8, [](char c) { return (static_cast<unsigned char>(c) & 0xc0) != 0x80; });
}

} // namespace

void Page::line(std::string_view text) {
    std::string safe = printable(text);
    safe.erase(safe.find_last_not_of(' ') + 1);
    lines_.push_back(std::move(safe));
}

void Page::paragraph(std::string lead, std::string_view text) {
    constexpr std::size_t most_columns = 100;
    const std::size_t indent = width_of(lead);
    for (const std::string& word : split(text, ' ')) {
        if (width_of(lead) > indent && width_of(lead) + width_of(word) > most_columns) {
            line(lead);
            lead.assign(indent, ' ');
        }
        lead += word + " ";
    }
    line(lead);
}

void Page::table(const Table& table, bool titled) {
    std::vector<std::vector<Cell>> rows(1);
    for (const Column& column : table.columns) {
        rows.front().push_back({column.title});
    }
    rows.resize(titled ? 1 : 0);
    rows.insert(rows.end(), table.rows.begin(), table.rows.end());
    std::vector<std::size_t> widths(table.columns.size());
    for (const auto& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            widths[i] = std::max(widths[i], width_of(row[i].text));
        }
    }
    for (const auto& row : rows) {
        std::string text;
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::string padding(widths[i] - width_of(row[i].text), ' ');
            text += "  " + (table.columns[i].numeric ? padding + row[i].text : row[i].text + padding);
        }
        line(text);
    }
}

std::string Page::text() const {
    return join(lines_, "\n");
}

} // namespace gpuwb::cli
