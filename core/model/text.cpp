#include "core/model/text.hpp"

#include <fmt/core.h>

namespace gpuwb {

std::string lowercase(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') {
            c = static_cast<char>(c - 'A' + 'a');
        }
    }
    return lower;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blank(" \t\r\n\0", 5);
    const auto first = text.find_first_not_of(blank);
    if (first == std::string_view::npos) {
        return {};
    }
    return text.substr(first, text.find_last_not_of(blank) - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> pieces;
    for (;;) {
        const auto end = text.find(separator);
        pieces.emplace_back(trim(text.substr(0, end)));
        if (end == std::string_view::npos) {
            return pieces;
        }
        text.remove_prefix(end + 1);
    }
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
    std::string text;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        if (i > 0) {
            text += separator;
        }
        text += pieces[i];
    }
    return text;
}

std::string listed(std::vector<std::string> items) {
    if (items.size() < 2) {
        return join(items);
    }
    const std::string last = std::move(items.back());
    items.pop_back();
    return join(items) + " and " + last;
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string shell_words(const std::vector<std::string>& words) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyz0123456789-_.,:=^/";
    std::vector<std::string> texts;
    for (const std::string& word : words) {
        const bool bare = !word.empty() && lowercase(word).find_first_not_of(plain) == std::string::npos;
        std::string& text = texts.emplace_back(bare ? "" : "'");
        for (const char c : word) {
            text += c == '\'' ? std::string("'\\''") : std::string(1, c);
        }
        text += bare ? "" : "'";
    }
    return join(texts, " ");
}

std::string without_direction_controls(std::string_view text) {
    // In UTF-8: U+061C, U+200E, U+200F, U+202A to U+202E, and U+2066 to U+2069.
    const auto ends_in_control = [](std::string_view kept) -> std::size_t {
        const std::string_view start = kept.substr(0, kept.size() - 1);
        const auto last = static_cast<unsigned char>(kept.back());
        if ((start.ends_with("\xe2\x80") &&
             (last == 0x8e || last == 0x8f || (last >= 0xaa && last <= 0xae))) ||
            (start.ends_with("\xe2\x81") && last >= 0xa6 && last <= 0xa9)) {
            return 3;
        }
        return start.ends_with('\xd8') && last == 0x9c ? 2 : 0;
    };
    std::string kept;
    for (const char c : text) {
        kept += c;
        kept.resize(kept.size() - ends_in_control(kept));
    }
    return kept;
}

std::string printable(std::string_view text) {
    std::string safe;
    unsigned char previous = 0;
    for (const char c : without_direction_controls(text)) {
        const auto byte = static_cast<unsigned char>(c);
        if (previous == 0xc2 && byte >= 0x80 && byte < 0xa0) { // U+0080 to U+009F in UTF-8
            safe.back() = ' ';
        } else {
            safe += byte < 0x20 || byte == 0x7f ? ' ' : c;
        }
        previous = byte;
    }
    return safe;
}

} // namespace gpuwb
