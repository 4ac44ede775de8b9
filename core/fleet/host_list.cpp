#include "core/fleet/host_list.hpp"

#include "core/model/errors.hpp"
#include "core/model/text.hpp"
#include "core/model/units.hpp"
#include "core/system/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <optional>
#include <set>

namespace gpuwb {
namespace {

constexpr std::size_t most_hosts = 10'000;
constexpr std::size_t longest_word = 1000;

[[noreturn]] void refuse_size() {
    throw InputError(fmt::format("the list has more than {} hosts", most_hosts));
}

/// "01-03" as "01", "02" and "03".
std::vector<std::string> numbers_in(const std::string& range, const std::string& word) {
    const std::vector<std::string> ends = split(range, '-');
    const auto number_of = [&](const std::string& digits) {
        std::uint32_t number = 0;
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
        return error == std::errc{} && end == digits.data() + digits.size() ? std::optional(number)
                                                                            : std::nullopt;
    };
    const auto first = number_of(ends.front());
    const auto last = number_of(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last) {
        throw InputError(
            fmt::format("'{}' has no range of rising numbers; write one as in gpu[01-04,07]", word));
    }
    if (*last - *first >= most_hosts) {
        refuse_size();
    }
    std::vector<std::string> numbers;
    for (std::uint64_t number = *first; number <= *last; ++number) {
        numbers.push_back(fmt::format("{:0{}}", number, ends.front().size()));
    }
    return numbers;
}

void expand(const std::string& word, std::vector<std::string>& hosts) {
    const std::size_t open = word.find('[');
    if (open == std::string::npos || word.starts_with("ssh://")) { // where brackets hold an IPv6 address
        hosts.size() < most_hosts ? hosts.push_back(word) : refuse_size();
        return;
    }
    const std::size_t close = word.find(']', open);
    if (close == std::string::npos || word.size() > longest_word) {
        throw InputError(fmt::format("'{}' is not a host or a range of hosts", word.substr(0, 80)));
    }
    for (const std::string& range : split(word.substr(open + 1, close - open - 1), ',')) {
        for (const std::string& number : numbers_in(range, word)) {
            expand(word.substr(0, open) + number + word.substr(close + 1), hosts);
        }
    }
}

std::vector<std::string> words_in(std::string_view line) {
    std::vector<std::string> words(1);
    bool in_range = false;
    for (const char c : line.substr(0, line.find('#'))) {
        in_range = c == '[' || (in_range && c != ']');
        if (!in_range && std::string_view(" \t,;\"").find(c) != std::string_view::npos) {
            words.emplace_back();
        } else {
            words.back() += c;
        }
    }
    std::erase_if(words, [](const std::string& word) {
        return word.empty() || word.find('=') != std::string::npos ||
               (word.starts_with('[') && word.ends_with(']'));
    });
    return words;
}

/// ssh would take a number for an address, and a leading dash for an option.
void check_name(const std::string& word) {
    const auto is_allowed = [](unsigned char c) {
        return (c < 0x80 && std::isalnum(c) != 0) ||
               std::string_view("._-@:/%+[],").find(static_cast<char>(c)) != std::string_view::npos;
    };
    if (word.starts_with('-') || !std::ranges::all_of(word, is_allowed) ||
        word.find_first_not_of("0123456789") == std::string::npos) {
        throw InputError(
            fmt::format("'{}' is not a host; give NAME, USER@NAME or a range as in gpu[01-04,07]",
                        printable(word.substr(0, 80))));
    }
}

/// Names of hosts are ASCII, so any other character need only stay one that is no separator.
std::string ascii_of_utf16(std::string_view text, bool low_byte_first) {
    std::string ascii;
    for (std::size_t at = 0; at + 1 < text.size(); at += 2) {
        const auto low = static_cast<unsigned char>(text[low_byte_first ? at : at + 1]);
        const char high = text[low_byte_first ? at + 1 : at];
        ascii += high == 0 && low < 0x80 ? static_cast<char>(low) : high == 0 && low == 0xa0 ? ' ' : '?';
    }
    return ascii;
}

std::vector<std::string> lines_in(std::string text) {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
        text = ascii_of_utf16(std::string_view(text).substr(2), text.front() == '\xff');
    }
    std::erase(text, '\0'); // UTF-16 with no byte-order mark
    for (const auto& [saved, plain] :
         std::to_array<std::pair<std::string_view, std::string_view>>({{"\xef\xbb\xbf", " "},
                                                                       {"\xc2\xa0", " "},
                                                                       {"\xe2\x80\x8b", ""},
                                                                       {"\r\n", "\n"},
                                                                       {"\r", "\n"}})) {
        for (std::size_t at = 0; (at = text.find(saved, at)) != std::string::npos;) {
            text.replace(at, saved.size(), plain);
        }
    }
    return split(text, '\n');
}

void add_hosts(const std::vector<std::string>& words, std::vector<std::string>& hosts) {
    for (const std::string& word : words) {
        check_name(word);
        expand(word, hosts);
    }
}

std::vector<std::string> each_once(std::vector<std::string> hosts) {
    std::set<std::string> seen;
    std::erase_if(hosts, [&](const std::string& host) { return !seen.insert(lowercase(host)).second; });
    return hosts;
}

} // namespace

std::vector<std::string> hosts_in(std::string text) {
    std::vector<std::string> hosts;
    for (const std::string& line : lines_in(std::move(text))) {
        add_hosts(words_in(line), hosts);
    }
    return each_once(std::move(hosts));
}

std::vector<std::string> hosts_in_file(const std::string& file) {
    std::vector<std::vector<std::string>> lines;
    std::ranges::transform(lines_in(read_file(file, mib)), std::back_inserter(lines), words_in);
    const bool is_one_line =
        std::ranges::count_if(lines, [](const auto& words) { return !words.empty(); }) == 1;
    std::vector<std::string> hosts;
    for (std::size_t line = 0; line < lines.size(); ++line) {
        const std::vector<std::string>& words = lines[line];
        try {
            add_hosts(words, hosts);
            if (words.size() > 1 && !is_one_line) {
                throw InputError(
                    fmt::format("'{}' and '{}' may not both be hosts; give each host a line of its "
                                "own, and put # before a title or a remark",
                                words[0], words[1]));
            }
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}, line {}: {}", file, line + 1, error.what()));
        }
    }
    if (hosts.empty()) {
        throw InputError(file + " names no host");
    }
    return each_once(std::move(hosts));
}

} // namespace gpuwb
