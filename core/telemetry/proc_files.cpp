#include "core/telemetry/proc_files.hpp"

#include "core/model/text.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <sstream>

namespace gpuwb::proc {
namespace {

/// The words of a line as numbers; a word that is none counts as 0.
std::vector<std::uint64_t> numbers_of(std::string_view line) {
    std::vector<std::uint64_t> numbers;
    for (const std::string& word : split(line, ' ')) {
        if (!word.empty()) {
            numbers.push_back(to_number(word).value_or(0));
        }
    }
    return numbers;
}

bool is_listed(std::uint64_t cpu, const std::vector<std::string>& ranges) {
    return std::ranges::any_of(ranges, [cpu](const std::string& range) {
        const auto ends = split(range, '-');
        return to_number(ends.front()) <= cpu && cpu <= to_number(ends.back());
    });
}

void add_line(CpuTimes& times, const std::vector<std::uint64_t>& numbers) {
    // cpuN user nice system idle iowait irq softirq steal
    times.busy_ticks += numbers[1] + numbers[2] + numbers[3] + numbers[6] + numbers[7];
    times.spare_ticks += numbers[4] + numbers[5] + numbers[8];
}

} // namespace

std::string read_text(const std::filesystem::path& file) {
    std::ostringstream text;
    text << std::ifstream(file).rdbuf();
    return std::move(text).str();
}

std::optional<std::uint64_t> to_number(std::string_view text) {
    text = trim(text);
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc{} ? std::optional(number) : std::nullopt;
}

std::optional<std::string> value_of(std::string_view text, std::string_view key, char separator) {
    for (const std::string& line : split(text, '\n')) {
        const auto at = line.find(separator);
        if (at != std::string::npos && trim(std::string_view(line).substr(0, at)) == key) {
            return std::string(trim(std::string_view(line).substr(at + 1)));
        }
    }
    return std::nullopt;
}

std::optional<CpuTimes> cpu_times(std::string_view stat, std::string_view allowed_list) {
    const auto ranges = split(allowed_list, ',');
    CpuTimes allowed;
    CpuTimes all;
    for (const std::string& line : split(stat, '\n')) {
        const auto numbers = line.starts_with("cpu") ? numbers_of(line) : std::vector<std::uint64_t>{};
        if (numbers.size() < 9) {
            continue;
        }
        if (line.starts_with("cpu ")) {
            add_line(all, numbers);
            continue;
        }
        ++all.cpus;
        if (allowed_list.empty() || is_listed(to_number(line.substr(3)).value_or(0), ranges)) {
            ++allowed.cpus;
            add_line(allowed, numbers);
        }
    }
    if (allowed.cpus == 0) {
        return std::nullopt;
    }
    // The first line is rounded to ticks once, where a sum of the others is rounded once per CPU.
    return allowed.cpus == all.cpus ? all : allowed;
}

std::optional<ProcessTimes> process_times(std::string_view stat) {
    // The name stands in brackets and may hold anything, brackets included.
    const auto open = stat.find('(');
    const auto close = stat.rfind(')');
    if (open == std::string_view::npos || close == std::string_view::npos || close < open) {
        return std::nullopt;
    }
    const auto numbers = numbers_of(stat.substr(close + 1));
    constexpr std::size_t utime = 11; // then stime, cutime, cstime
    if (numbers.size() < utime + 4) {
        return std::nullopt;
    }
    return ProcessTimes{std::string(stat.substr(open + 1, close - open - 1)),
                        numbers[utime] + numbers[utime + 1], numbers[utime + 2] + numbers[utime + 3]};
}

} // namespace gpuwb::proc
