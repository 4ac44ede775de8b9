#include "core/fleet/host_list.hpp"

#include "core/model/errors.hpp"
#include "core/model/text.hpp"

#include <fmt/core.h>

#include <algorithm>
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

} // namespace

std::vector<std::string> hosts_in(std::string text) {
    // Names of hosts are ASCII, so UTF-16 differs only by its zeros.
    std::erase(text, '\0');
    for (const std::string_view invisible : {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff", "\xc2\xa0"}) {
        for (std::size_t at = 0; (at = text.find(invisible, at)) != std::string::npos;) {
            text.replace(at, invisible.size(), " ");
        }
    }
    std::ranges::replace(text, '\r', '\n');
    std::vector<std::string> hosts;
    for (const std::string& line : split(text, '\n')) {
        for (const std::string& word : words_in(line)) {
            expand(word, hosts);
        }
    }
    std::set<std::string> seen;
    std::erase_if(hosts, [&](const std::string& host) { return !seen.insert(lowercase(host)).second; });
    return hosts;
}

} // namespace gpuwb
