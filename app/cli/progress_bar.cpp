#include "app/cli/progress_bar.hpp"

#include "core/experiments/plan.hpp"
#include "core/system/terminal.hpp"

#include <fmt/core.h>

#include <iostream>

namespace gpuwb::cli {

void ProgressBar::show(const Session& session) {
    constexpr std::string_view clear_line = "\r\x1b[K";
    const std::string stage = session.pending.empty() ? ""
                                                      : fmt::format("{} on {}", session.pending.front().test,
                                                                    session.pending.front().device);
    const bool new_stage = stage != stage_;
    stage_ = stage;
    if (!new_stage && (stage.empty() || since_drawn_.seconds() < 0.2)) {
        return;
    }
    since_drawn_ = Stopwatch();

    const auto columns = error_terminal_columns();
    if (!columns) {
        if (new_stage && !stage.empty()) {
            std::cerr << "gpuwb: measuring " << stage << '\n';
        }
        return;
    }
    std::cerr << clear_line;
    if (!stage.empty()) {
        constexpr std::size_t width = 24;
        const Progress progress = progress_of(session);
        const std::string line = fmt::format(
            "[{:<{}}] {}/{}  {} left  {}", std::string(static_cast<std::size_t>(progress.share * width), '='),
            width, session.results.size(), session.results.size() + session.pending.size(),
            format_clock(progress.left_s), stage);
        std::cerr << line.substr(0, *columns - 1);
    }
}

} // namespace gpuwb::cli
