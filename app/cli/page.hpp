#pragma once

#include "core/views/table.hpp"

namespace gpuwb::cli {

/// Collects lines for a terminal. All text passes through `printable` here, whatever its source.
class Page {
public:
    void line(std::string_view text = "");
    /// `lead` starts the first line, and as many spaces the others.
    void paragraph(std::string lead, std::string_view text);
    void table(const Table& table, bool titled = true);

    /// With no line end after the last line.
    [[nodiscard]] std::string text() const;

private:
    std::vector<std::string> lines_;
};

} // namespace gpuwb::cli
