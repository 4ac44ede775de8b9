#include "app/cli/progress_bar.hpp"

#include "app/cli/commands.hpp"
#include "core/experiments/plan.hpp"
#include "core/model/text.hpp"
#include "core/system/terminal.hpp"

#include <fmt/core.h>

#include <iostream>

namespace gpuwb::cli {
namespace {

constexpr std::string_view clear_line = "\r\x1b[K";

std::string line_of(const std::string& machine, const Session& session, const std::string& stage) {
    constexpr std::size_t width = 24;
    const Progress progress = progress_of(session);
    const std::string counts =
        fmt::format("{}/{}  {} left", session.results.size(), session.results.size() + session.pending.size(),
                    format_clock(progress.left_s));
    if (!machine.empty()) {
        return fmt::format("{} {}", machine, counts);
    }
    return fmt::format("[{:<{}}] {}  {}", std::string(static_cast<std::size_t>(progress.share * width), '='),
                       width, counts, stage);
}

void tell_of(const std::string& machine, const std::string& message) {
    tell(machine.empty() ? message : machine + ": " + message);
}

} // namespace

void ProgressBar::show(const std::string& machine, const Session& session) {
    const std::scoped_lock lock(mutex_);
    State& state = states_[machine];
    const std::string stage = session.pending.empty() ? ""
                                                      : fmt::format("{} on {}", session.pending.front().test,
                                                                    session.pending.front().device);
    const bool new_stage = stage != state.stage;
    state.stage = stage;
    if (!new_stage && (stage.empty() || state.since_drawn.seconds() < 0.2)) {
        return;
    }
    state.since_drawn = Stopwatch();

    if (const auto columns = error_terminal_columns()) {
        state.line = stage.empty() ? "" : line_of(machine, session, stage);
        draw(*columns);
    } else if (new_stage && !stage.empty()) {
        tell_of(machine, "measuring " + stage);
    }
}

void ProgressBar::say(const std::string& machine, const std::string& message) {
    const std::scoped_lock lock(mutex_);
    const auto columns = error_terminal_columns();
    std::cerr << (columns ? clear_line : "");
    tell_of(machine, message);
    if (columns) {
        draw(*columns);
    }
}

void ProgressBar::draw(std::size_t columns) const {
    std::vector<std::string> lines;
    for (const auto& [machine, state] : states_) {
        if (!state.line.empty()) {
            lines.push_back(state.line);
        }
    }
    std::cerr << clear_line << printable(join(lines, "  |  ")).substr(0, columns - 1);
}

} // namespace gpuwb::cli
