#include "core/storage/setup_file.hpp"

#include "core/experiments/catalogue.hpp"
#include "core/experiments/gemm/traced_products.hpp"
#include "core/experiments/plan.hpp"
#include "core/model/errors.hpp"
#include "core/model/lists.hpp"
#include "core/model/spreadsheet.hpp"
#include "core/model/text.hpp"
#include "core/storage/session_file.hpp"
#include "core/system/files.hpp"

#include <fmt/core.h>

#include <utility>

namespace gpuwb {
namespace {

constexpr std::uint64_t largest_setup_bytes = 4 * mib;
constexpr std::string_view first_words = "# A set-up for GPU Workbench.";

std::string name_in(std::string_view setting) {
    return lowercase(trim(setting.substr(0, setting.find('='))));
}

std::vector<const Experiment*> tests_of(const Request& request) {
    std::vector<const Experiment*> tests;
    for (const Experiment& test : catalogue()) {
        if (request.tests.empty() ? !test.on_request
                                  : std::ranges::count(request.tests, test.id, lowercase) > 0) {
            tests.push_back(&test);
        }
    }
    return tests;
}

/// The text after the equals sign, of each setting that the parameter takes.
std::vector<std::string> values_for(const Request& request, const Experiment& test,
                                    const Parameter& parameter) {
    std::vector<std::string> values;
    for (const std::string& setting : request.settings) {
        if (const std::string name = name_in(setting);
            name == parameter.name || name == test.id + "." + parameter.name) {
            values.emplace_back(trim(std::string_view(setting).substr(setting.find('=') + 1)));
        }
    }
    return values;
}

bool replaces(const Parameter& list, const Parameter& other) {
    return list.list != nullptr && list.list->replaces(other.name);
}

/// A list takes the place of the parameters that it replaces too, and any of those takes the list's.
bool overrides(const Request& typed, const Experiment& test, const Parameter& parameter) {
    return std::ranges::any_of(test.parameters, [&](const Parameter& other) {
        return (&other == &parameter || replaces(parameter, other) || replaces(other, parameter)) &&
               !values_for(typed, test, other).empty();
    });
}

std::string lines_for(const Parameter& parameter, const std::vector<std::string>& values) {
    if (values.empty()) {
        return "";
    }
    if (parameter.list == nullptr) {
        return fmt::format("{} = {}\n", parameter.name, join(values));
    }
    std::string lines = parameter.name + " =\n";
    for (const std::string& value : values) {
        for (const std::string& item : parameter.list->read(value).items) {
            lines += "    " + item + "\n";
        }
    }
    return lines;
}

/// A remark starts with a # that begins a word outside quotes. A semicolon does too, as in other INI files,
/// unless it may stand between values or between a spreadsheet's cells.
std::string_view without_remark(std::string_view line) {
    bool quoted = false;
    for (std::size_t at = 0; at < line.size(); ++at) {
        quoted = quoted != (line[at] == '"');
        if (quoted || (at > 0 && line[at - 1] != ' ' && line[at - 1] != '\t')) {
            continue;
        }
        const std::string_view rest = trim(line.substr(at + 1));
        const bool may_separate =
            rest.find(';') != std::string_view::npos || (at > 0 && rest.find_first_of("0123456789") == 0);
        if (line[at] == '#' || (line[at] == ';' && !may_separate)) {
            return line.substr(0, at);
        }
    }
    return line;
}

/// In a table, where "#1" may name a row, a remark takes a line of its own and a space after its mark.
bool is_remark_line(std::string_view line) {
    const std::string_view mark = trim(line).substr(0, trim(line).find(' '));
    return !mark.empty() && mark.find_first_not_of("#;") == std::string_view::npos;
}

/// A typed item starts with a number, and a table with its header or a name.
bool starts_a_table(std::string_view line) {
    const std::size_t first = line.find_first_not_of(" \t\"");
    return first != std::string_view::npos && line.substr(first).find_first_of("0123456789") != 0;
}

/// Whether the line has as many cells as the table's last row.
bool is_row_of(std::string_view table, std::string_view line) {
    table = table.substr(0, table.find_last_not_of(" \n") + 1);
    const std::string_view last_row = table.substr(table.rfind('\n') + 1);
    return std::ranges::any_of(cell_separators, [&](char separator) {
        const auto count = std::ranges::count(line, separator);
        return count > 0 && count == std::ranges::count(last_row, separator);
    });
}

/// Drops a last comma, and the brackets and quotes that people bring from other formats.
std::string bare(std::string_view value) {
    std::string text(value);
    std::erase_if(text, [](char c) { return c == '"' || c == '\'' || c == '[' || c == ']'; });
    text.erase(text.find_last_not_of(", \t\n") + 1);
    return std::string(trim(text));
}

class SetupReader {
public:
    explicit SetupReader(std::string name) : name_(std::move(name)) {}

    void take_line(std::string_view whole) {
        ++line_;
        const std::string_view line = trim(without_remark(whole));
        const std::size_t sign = line.find_first_of("=:");
        const std::string key = lowercase(trim(line.substr(0, sign)));
        if (line.starts_with('[') && line.ends_with(']')) {
            end_entry();
            begin_test(lowercase(trim(line.substr(1, line.size() - 2))));
        } else if (sign != std::string_view::npos && !key.empty() &&
                   key.find_first_not_of("abcdefghijklmnopqrstuvwxyz_.-") == std::string::npos &&
                   !is_row_with_a_sign(key, whole)) {
            begin_entry(key, whole.substr(whole.find_first_of("=:") + 1));
        } else if (const ListSyntax* list = open_list()) {
            entry_.value += '\n'; // blank lines stay, so that lines keep their numbers
            add_to_list(*list, whole);
        } else if (line.empty() || line.starts_with(';')) {
            return;
        } else if (!entry_.key.empty() && (entry_.value.empty() || entry_.value.ends_with(','))) {
            entry_.value += " " + std::string(line);
        } else {
            fail(line_, fmt::format("'{}' is neither [TEST] nor NAME = VALUES; put # before a remark",
                                    line.substr(0, 60)));
        }
    }

    OpenedSetup finish() {
        end_entry();
        if (setup_.request.tests.empty()) {
            throw InputError(fmt::format("{} names no test; give each test a line such as [gemm], with its "
                                         "parameters below",
                                         name_));
        }
        try {
            check_request(setup_.request);
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}: {}", name_, error.what()));
        }
        return setup_;
    }

private:
    struct Entry {
        std::string key; ///< Empty if there is none.
        std::string value;
        std::size_t line = 0;
        std::string possible_header; ///< A remark above a list that names its columns.
        bool has_table = false;
    };

    [[noreturn]] void fail(std::size_t line, std::string_view problem) const {
        throw InputError(fmt::format("{}, line {}: {}", name_, line, problem));
    }

    /// Null unless the last entry is a list, which further lines add to.
    [[nodiscard]] const ListSyntax* open_list() const {
        const Parameter* parameter = test_ != nullptr ? test_->parameter(entry_.key) : nullptr;
        return parameter != nullptr ? parameter->list : nullptr;
    }

    [[nodiscard]] bool is_known(const std::string& key) const {
        return key == "preset" || key.starts_with(test_->id + ".") || test_->parameter(key) != nullptr;
    }

    /// A pasted row whose name has a colon or an equals sign, as "attention: q" has, only looks like an
    /// entry. Throws InputError if the line may be either.
    [[nodiscard]] bool is_row_with_a_sign(const std::string& key, std::string_view line) const {
        if (!entry_.has_table || !is_row_of(entry_.value, line)) {
            return false;
        }
        const auto has_a_number = [line](char separator) {
            return std::ranges::any_of(split(line, separator), [](const std::string& cell) {
                return cell.find_first_of("0123456789") == 0;
            });
        };
        if (is_known(key) && std::ranges::any_of(cell_separators, has_a_number)) {
            fail(line_,
                 fmt::format("this may be the parameter {} or a row of the table; move a parameter above "
                             "the list, or put a row's first cell in quotes",
                             key));
        }
        return !is_known(key);
    }

    void begin_entry(const std::string& key, std::string_view value) {
        const bool follows_list = open_list() != nullptr;
        end_entry();
        if (follows_list && !is_known(key)) {
            fail(line_, fmt::format("unknown parameter '{}'; gpuwb tests lists those of {}. If the line "
                                    "belongs to the list above, put its first cell in quotes",
                                    key, test_->id));
        }
        entry_ = {.key = key, .line = line_};
        if (const ListSyntax* list = open_list()) {
            add_to_list(*list, trim(value));
        } else {
            entry_.value = trim(without_remark(value));
        }
    }

    void add_to_list(const ListSyntax& list, std::string_view whole) {
        const std::string_view line = without_remark(whole);
        if (list.is_typed(line)) {
            entry_.value += line;
            entry_.possible_header.clear();
            return;
        }
        // A header may start with #, and is known by the rows that follow it.
        if (!entry_.has_table && trim(line).empty()) {
            entry_.possible_header = list.is_header(whole) ? std::string(whole) : entry_.possible_header;
            return;
        }
        if (!entry_.has_table && !entry_.possible_header.empty() && !list.is_header(whole)) {
            entry_.value.insert(entry_.value.size() - 1, entry_.possible_header); // on the line above
            entry_.has_table = true;
        }
        entry_.has_table = entry_.has_table || starts_a_table(line);
        // A table's cell may hold a # or be empty.
        entry_.value += entry_.has_table && !is_remark_line(whole) ? whole : line;
    }

    void begin_test(const std::string& id) {
        try {
            check_request({.tests = {id}});
        } catch (const InputError& error) {
            fail(line_, error.what());
        }
        test_ = find_experiment(id);
        add_once(setup_.request.tests, id);
    }

    void end_entry() {
        try {
            if (entry_.key == "preset") {
                take_preset(lowercase(bare(entry_.value)));
            } else if (!entry_.key.empty()) {
                take_setting();
            }
        } catch (const InputError& error) {
            fail(entry_.line, error.what());
        }
        entry_ = {};
    }

    void take_preset(const std::string& name) {
        const std::optional<Preset> preset = from_name<Preset>(name);
        if (!preset) {
            throw InputError(
                fmt::format("unknown preset '{}'; choose from {}", name, join(all_names<Preset>())));
        }
        if (std::exchange(has_preset_, true) && *preset != setup_.request.preset) {
            throw InputError("a set-up has one preset, for all its tests");
        }
        setup_.request.preset = *preset;
    }

    void take_setting() {
        if (test_ == nullptr) {
            throw InputError(
                fmt::format("'{}' comes before any test, where only the preset may; a test is a line "
                            "such as [gemm], and devices are chosen when a set-up is run",
                            entry_.key));
        }
        std::string values = bare(entry_.value);
        if (values.empty()) { // as an empty field in the window, it leaves the parameter to the preset
            return;
        }
        if (const ListSyntax* syntax = open_list()) {
            // The list's messages count a table's lines, which must be the file's.
            const ListItems list = syntax->read(std::string(entry_.line - 1, '\n') + entry_.value);
            values = join(list.items);
            setup_.notes.insert(setup_.notes.end(), list.notes.begin(), list.notes.end());
        }
        check_request({.tests = {test_->id}, .settings = {entry_.key + "=" + values}});
        const std::string name =
            entry_.key.starts_with(test_->id + ".") ? entry_.key : test_->id + "." + entry_.key;
        std::vector<std::string>& settings = setup_.request.settings;
        if (const auto earlier = std::ranges::find(settings, name, name_in); earlier != settings.end()) {
            *earlier += ", " + values;
        } else {
            settings.push_back(name + "=" + values);
        }
    }

    std::string name_;
    OpenedSetup setup_;
    std::size_t line_ = 0;
    const Experiment* test_ = nullptr;
    Entry entry_;
    bool has_preset_ = false;
};

bool is_session(const std::filesystem::path& file) {
    return lowercase(file.extension().string()) == ".gpuwb";
}

Request request_in(const Session& session, const std::filesystem::path& file) {
    if (session.kind() == SessionKind::run && !session.request.check) {
        if (std::ranges::any_of(session.reruns, [](const auto& rerun) { return rerun.added.has_value(); })) {
            throw InputError(
                fmt::format("{} was measured in several runs, so it has no one set-up", file.string()));
        }
        return session.request;
    }
    const auto products = session.trace ? gemm::request_for(session.trace->products) : std::nullopt;
    if (!products) {
        throw InputError(fmt::format("{} has no set-up: it is neither a run of tests nor a trace with matrix "
                                     "products from cuBLAS",
                                     file.string()));
    }
    return *products;
}

/// One of ours counts even with a mistake in it.
bool is_setup_or_empty(const std::filesystem::path& file) {
    try {
        const std::string bytes = read_file(file, largest_setup_bytes);
        return bytes.empty() || bytes.starts_with(first_words) ||
               !decode_setup(bytes, "").request.tests.empty();
    } catch (const InputError&) {
        return false;
    }
}

} // namespace

std::string encode_setup(const Request& request) {
    check_request(request);
    std::string text =
        fmt::format("{} Open it in the window, or run it with: gpuwb run --setup FILE\n"
                    "# Each [section] is a test to run. gpuwb tests lists the tests and their parameters.\n"
                    "preset = {}\n",
                    first_words, name_of(request.preset));
    for (const Experiment* test : tests_of(request)) {
        text += fmt::format("\n[{}]\n", test->id);
        for (const Parameter& parameter : test->parameters) {
            text += lines_for(parameter, values_for(request, *test, parameter));
        }
    }
    return text;
}

OpenedSetup decode_setup(std::string_view bytes, const std::string& name) {
    std::string text;
    try {
        text = sheet_text(bytes);
    } catch (const InputError&) { // whose advice is for a spreadsheet
        throw InputError(fmt::format("{} is not text; if it is a set-up, save it as UTF-8", name));
    }
    SetupReader reader(name);
    for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
        end = std::min(text.size(), text.find('\n', at));
        reader.take_line(std::string_view(text).substr(at, end - at));
    }
    return reader.finish();
}

OpenedSetup load_setup(const std::filesystem::path& file) {
    if (!is_session(file)) {
        return decode_setup(read_file(file, largest_setup_bytes), file.string());
    }
    const Session session = load_session(file);
    OpenedSetup setup = decode_setup(encode_setup(request_in(session, file)), file.string());
    if (session.trace) {
        setup.notes = gemm::caveats_of(session.trace->products);
    }
    return setup;
}

void save_setup(const Request& request, const std::filesystem::path& file) {
    if (is_session(file)) {
        throw InputError(
            fmt::format("{} is a session's name; end a set-up's with {}", file.string(), setup_extension));
    }
    if (std::error_code absent; std::filesystem::is_regular_file(file, absent) && !is_setup_or_empty(file)) {
        throw InputError(
            fmt::format("{} is there already and is no set-up; choose another name", file.string()));
    }
    write_atomically(file, encode_setup(request));
}

Request on_top_of(const Request& setup, Request typed) {
    if (typed.tests.empty()) {
        typed.tests = setup.tests;
    }
    std::vector<std::string> kept;
    for (const Experiment* test : tests_of(typed)) {
        for (const Parameter& parameter : test->parameters) {
            const std::vector<std::string> values = values_for(setup, *test, parameter);
            if (!values.empty() && !overrides(typed, *test, parameter)) {
                kept.push_back(fmt::format("{}.{}={}", test->id, parameter.name, join(values)));
            }
        }
    }
    typed.settings.insert(typed.settings.begin(), kept.begin(), kept.end());
    return typed;
}

} // namespace gpuwb
