#include "core/experiments/gemm/product_fields.hpp"
#include "core/model/spreadsheet.hpp"
#include "core/model/text.hpp"

#include <fmt/core.h>

namespace gpuwb::gemm {
namespace {

/// What each column holds; nothing for one that is of no use here.
using Columns = std::vector<std::optional<Field>>;

Columns columns_named(const SheetRow& row) {
    Columns columns;
    std::ranges::transform(row.cells, std::back_inserter(columns), field_named);
    return columns;
}

bool has(const Columns& columns, Field field) {
    return std::ranges::count(columns, field) > 0;
}

bool has_sides(const Columns& columns) {
    return has(columns, Field::m) && has(columns, Field::n) && has(columns, Field::k);
}

/// Two sides will do, so that the lack of the third can be reported.
bool is_header(const SheetRow& row) {
    const Columns columns = columns_named(row);
    const auto is_there = [&](Field side) { return has(columns, side); };
    return has(columns, Field::shape) ||
           std::ranges::count_if(std::array{Field::m, Field::n, Field::k}, is_there) >= 2;
}

bool is_side(const std::optional<Field>& field) {
    return field == Field::shape || field == Field::m || field == Field::n || field == Field::k;
}

bool is_filled(const std::string& cell) {
    return !cell.empty();
}

/// In English or German, also in Markdown's bold type.
bool names_a_total(std::string cell) {
    std::erase(cell, '*');
    const std::vector<std::string> words = split(lowercase(cell.substr(0, cell.find(':'))), ' ');
    const auto says_total = [](const std::string& word) {
        constexpr auto totals = std::to_array<std::string_view>(
            {"total", "totals", "subtotal", "gesamt", "gesamtergebnis", "summe", "zwischensumme"});
        return std::ranges::count(totals, word) > 0;
    };
    return says_total(words.front()) || says_total(words.back()) || words == std::vector<std::string>{"sum"};
}

/// Whether the last product's sides are the sums of the others', as in a total with no name.
bool ends_with_sums(const std::vector<ListedProduct>& products) {
    return products.size() > 2 &&
           std::ranges::all_of(std::array{key::m, key::n, key::k}, [&](AmountKey side) {
               std::uint64_t sum = 0;
               for (const ListedProduct& product : products) {
                   sum += side.of(product.params);
               }
               return sum == 2 * side.of(products.back().params);
           });
}

std::string lines_text(const std::vector<std::string>& numbers) {
    return (numbers.size() == 1 ? "line " : "lines ") + join(numbers);
}

class TableReader {
public:
    explicit TableReader(char separator) : separator_(separator), number_style_(separator) {}

    void read_header(const SheetRow& row) {
        columns_ = columns_named(row);
        if (has_sides(columns_)) {
            std::ranges::replace(columns_, std::optional(Field::shape), std::optional<Field>{});
        } else if (has(columns_, Field::shape)) { // beside which a lone n is rather a count than a side
            for (const Field side : {Field::m, Field::n, Field::k}) {
                std::ranges::replace(columns_, std::optional(side), std::optional<Field>{});
            }
        } else {
            throw InputError(fmt::format(
                "line {}: the header needs the columns m, n and k, or one named shape", row.line));
        }
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            const std::optional<Field> field = columns_[i];
            if (!field && !row.cells[i].empty()) {
                unused_columns_.push_back(row.cells[i]);
            } else if (field && field != Field::name && std::ranges::count(columns_, field) > 1) {
                throw InputError(fmt::format("line {}: '{}' and another column both give the {}; rename one",
                                             row.line, row.cells[i], name_of(*field)));
            }
        }
    }

    /// Tabs and bars do not tell a sheet's mark between groups of digits, as commas and semicolons do. A side
    /// does, since it has no fraction.
    void learn_group_mark(const SheetRow& row) {
        for (std::size_t i = 0; i < std::min(columns_.size(), row.cells.size()); ++i) {
            if (is_side(columns_[i]) && (number_style_ == '\t' || number_style_ == '|')) {
                number_style_ = is_grouped_by(row.cells[i], ',')   ? ','
                                : is_grouped_by(row.cells[i], '.') ? ';'
                                                                   : number_style_;
            }
        }
    }

    void use_columns(Columns columns) { columns_ = std::move(columns); }

    void read_row(SheetRow row) {
        if (row.cells.front().starts_with("# ")) { // a remark, or a row that has been set aside
            unused_lines_.push_back(std::to_string(row.line));
            return;
        }
        if (row.cells.size() > columns_.size() &&
            std::ranges::any_of(std::span(row.cells).subspan(columns_.size()), is_filled)) {
            throw InputError(fmt::format("line {} has {} cells, and the header {}; put quotes round a number "
                                         "or a name that holds a '{}'",
                                         row.line, row.cells.size(), columns_.size(), separator_));
        }
        row.cells.resize(columns_.size());
        if (!gives_a_side(row)) { // such as a heading or a remark
            if (std::ranges::any_of(row.cells, starts_with_shape)) {
                throw InputError(fmt::format("line {} has a shape, but not in the header's column for it; "
                                             "move it there, or put it on a line of its own",
                                             row.line));
            }
            unused_lines_.push_back(std::to_string(row.line));
            return;
        }
        if (is_total(row)) {
            totals_.push_back(fmt::format(
                "Line {} was left out, since its name says that it is a total; rename it if it is a product.",
                row.line));
            return;
        }
        ListedProduct& product = products_.emplace_back();
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            if (const auto field = columns_[i]; field && (is_side(field) || !row.cells[i].empty())) {
                read_cell(product, *field, row.cells[i], row.line);
            } else if (field && field != Field::name) {
                blank_lines_[*field].push_back(std::to_string(row.line));
            }
        }
    }

    [[nodiscard]] ProductList list() const {
        ProductList list{products_};
        if (!unused_columns_.empty()) {
            list.notes.push_back(fmt::format("Columns that were not used: {}.", join(unused_columns_)));
        }
        if (!unused_lines_.empty()) {
            list.notes.push_back(fmt::format("There is no product in {}.", lines_text(unused_lines_)));
        }
        for (const auto& [field, lines] : blank_lines_) {
            // As below a merged cell, which is saved in its first row only.
            if (lines.size() < products_.size()) {
                list.notes.push_back(fmt::format(
                    "The {} cell is empty in {}, and counts as {}.", name_of(field), lines_text(lines),
                    field == Field::calls || field == Field::batch ? "1" : "the default"));
            }
        }
        if (ends_with_sums(products_)) {
            list.notes.emplace_back("The last row's sides are the sums of those above it. It counts as a "
                                    "product; remove it if it is a total.");
        }
        list.notes.insert(list.notes.end(), totals_.begin(), totals_.end());
        return list;
    }

private:
    /// A spreadsheet may add up the sides too, which must not pass for a product.
    [[nodiscard]] bool is_total(const SheetRow& row) const {
        const auto first =
            static_cast<std::size_t>(std::ranges::find_if(row.cells, is_filled) - row.cells.begin());
        for (std::size_t i = first; i < columns_.size(); ++i) {
            if ((i == first || columns_[i] == Field::name) && is_filled(row.cells[i]) &&
                names_a_total(row.cells[i])) {
                return true;
            }
        }
        return false;
    }

    /// A remark may stand in the first column, whatever that is for.
    [[nodiscard]] bool gives_a_side(const SheetRow& row) const {
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            const std::string& cell = row.cells[i];
            const bool is_remark = i == 0 && cell.find_first_of("0123456789") != 0;
            if (is_side(columns_[i]) && !cell.empty() && !(is_remark && is_remark_alone(row))) {
                return true;
            }
        }
        return false;
    }

    /// Where the shape is one cell, the text in it is a remark only if the row has nothing else.
    [[nodiscard]] bool is_remark_alone(const SheetRow& row) const {
        return columns_.front() != Field::shape ||
               std::ranges::count(row.cells, "") + 1 == std::ssize(row.cells);
    }

    void read_cell(ListedProduct& product, Field field, const std::string& cell, std::size_t line) const {
        try {
            if (cell.empty()) {
                throw InputError("the cell is empty");
            }
            set_field(product, field, cell, field == Field::calls ? number_style_ : separator_);
        } catch (const InputError& error) {
            throw InputError(fmt::format("line {}, {}: {}", line, name_of(field), error.what()));
        }
    }

    char separator_;
    char number_style_; ///< The separator of files that write numbers as this table does.
    Columns columns_;
    std::vector<ListedProduct> products_;
    std::vector<std::string> unused_columns_;
    std::vector<std::string> unused_lines_;
    std::map<Field, std::vector<std::string>> blank_lines_;
    std::vector<std::string> totals_; ///< A note on each.
};

bool is_number(const std::string& cell) {
    return cell.find_first_of("0123456789") == 0 && cell.find_first_of("xX*=") == std::string::npos &&
           cell.find("×") == std::string::npos;
}

/// Whether it has three numbers, or a cell that starts with MxNxK.
bool looks_like_a_product(const SheetRow& row) {
    return std::ranges::count_if(row.cells, is_number) >= 3 ||
           std::ranges::any_of(row.cells, starts_with_shape);
}

/// With no header, only m, n and k can be told, and a name before them.
std::optional<ProductList> read_without_header(const std::vector<SheetRow>& rows, char separator) {
    TableReader reader(separator);
    for (SheetRow row : rows) {
        while (row.cells.back().empty()) {
            row.cells.pop_back();
        }
        const bool is_named = !is_number(row.cells.front());
        const std::size_t numbers = row.cells.size() - (is_named ? 1 : 0);
        if (numbers < 3 || !std::ranges::all_of(std::span(row.cells).last(numbers), is_number)) {
            return std::nullopt;
        }
        if (numbers > 3) {
            throw InputError(fmt::format("line {} has {} numbers; add a first line that names the columns, "
                                         "such as m, n, k, calls",
                                         row.line, numbers));
        }
        reader.use_columns(is_named ? Columns{Field::name, Field::m, Field::n, Field::k}
                                    : Columns{Field::m, Field::n, Field::k});
        reader.read_row(row);
    }
    return reader.list();
}

/// How many columns the row names, if it is a header.
std::size_t named_columns(const SheetRow& row) {
    return is_header(row) ? row.cells.size() - std::ranges::count(columns_named(row), std::optional<Field>{})
                          : 0;
}

/// Starts at the first row that names the most columns, with any separator. Titles may stand above it.
std::optional<ProductList> read_from_header(std::string_view text) {
    std::vector<SheetRow> table;
    char its_separator = 0;
    bool has_rows_above = false;
    for (const char separator : cell_separators) {
        const std::vector<SheetRow> rows = sheet_rows(text, separator);
        const auto header = std::ranges::max_element(rows, {}, named_columns);
        if (header != rows.end() &&
            named_columns(*header) > (table.empty() ? 0 : named_columns(table.front()))) {
            table.assign(header, rows.end());
            has_rows_above = std::any_of(rows.begin(), header, looks_like_a_product);
            its_separator = separator;
        }
    }
    if (table.empty()) {
        return std::nullopt;
    }
    if (has_rows_above) {
        throw InputError(fmt::format(
            "there are products above the header in line {}; keep one table, with its header first",
            table.front().line));
    }
    TableReader reader(its_separator);
    reader.read_header(table.front());
    for (const SheetRow& row : table) {
        reader.learn_group_mark(row);
    }
    for (const SheetRow& row : std::span(table).subspan(1)) {
        // A header may come again on each page, and in Markdown has a rule below it.
        if (row.cells != table.front().cells &&
            join(row.cells, "").find_first_not_of("-:") != std::string::npos) {
            reader.read_row(row);
        }
    }
    return reader.list();
}

} // namespace

bool starts_with_shape(std::string_view text) {
    const std::string_view sides = text.substr(0, text.find_first_not_of("0123456789,. xX*×"));
    const auto is_times = [](char c) { return c == 'x' || c == 'X' || c == '*' || c == "×"[0]; };
    return sides.find_first_of("0123456789") == 0 && std::ranges::count_if(sides, is_times) == 2;
}

bool is_header_line(std::string_view line) {
    return std::ranges::any_of(cell_separators, [line](char separator) {
        return std::ranges::any_of(sheet_rows(line, separator),
                                   [](const SheetRow& row) { return is_header(row); });
    });
}

std::optional<ProductList> read_table(std::string_view text) {
    if (auto list = read_from_header(text)) {
        return list;
    }
    for (const char separator : cell_separators) {
        if (auto list = read_without_header(sheet_rows(text, separator), separator)) {
            return list;
        }
    }
    return std::nullopt;
}

} // namespace gpuwb::gemm
