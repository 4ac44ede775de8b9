#include "backends/trace_log/launch_sampler.hpp"

#include <algorithm>
#include <utility>

namespace gpuwb::trace_log {
namespace {

/// A longer kernel hides the cost of timing the next.
constexpr std::uint64_t longest_short_kernel_ns = 15'000;
/// With launches further apart, timing them all costs little.
constexpr std::uint64_t longest_interval_ns = 50'000;
constexpr std::uint64_t least_trust = 64;
/// Even of one kernel's like runs, one in 200 is stamped at 15 to 80 µs. That must not end the sampling.
constexpr std::uint64_t ns_per_trust = 2'000;
constexpr unsigned launches_per_timed_one = 32;
/// The driver's stamps make a kernel that does next to nothing last 5 to 6 µs, where CUPTI gives 1 to 2.
constexpr std::uint64_t stamps_ns = 4'000;
/// A GPU with nothing queued starts a launch, and a wait returns, well within this.
constexpr std::uint64_t longest_usual_delay_ns = 100'000;
constexpr std::size_t most_keys = 4096;

} // namespace

bool LaunchSampler::may_go_untimed(std::size_t key, std::uint64_t now_ns) {
    const std::scoped_lock lock(mutex_);
    const bool in_a_stream = now_ns <= std::exchange(last_launch_ns_, now_ns) + longest_interval_ns;
    const auto found = histories_.find(key);
    return in_a_stream && found != histories_.end() && found->second.trust >= least_trust &&
           random_() % launches_per_timed_one != 0;
}

void LaunchSampler::note_timed(std::size_t key, std::uint64_t length_ns) {
    const std::scoped_lock lock(mutex_);
    if (histories_.size() >= most_keys) {
        histories_.clear();
    }
    History& history = histories_[key];
    if (length_ns > longest_short_kernel_ns) {
        history.trust -= std::min(history.trust, length_ns / ns_per_trust);
        return;
    }
    history.trust = std::min(history.trust + 1, 4 * least_trust);
    history.length_ns = std::max(length_ns / 4, length_ns - std::min(length_ns, stamps_ns));
}

void LaunchSampler::place(std::span<UntimedLaunch> launches, std::uint64_t busy_until_ns,
                          std::uint64_t ready_ns, std::uint64_t begun_ns) {
    if (launches.empty()) {
        return;
    }
    const std::scoped_lock lock(mutex_);
    std::uint64_t likely_end_ns = busy_until_ns;
    for (const UntimedLaunch& launch : launches) {
        likely_end_ns = std::max(likely_end_ns, launch.work.end_ns) + histories_[launch.key].length_ns;
    }
    const bool took_longer = begun_ns > std::max(likely_end_ns, ready_ns) + longest_usual_delay_ns;
    std::size_t left = launches.size();
    for (auto& [key, work] : launches) {
        History& history = histories_[key];
        work.begin_ns = std::min(begun_ns, std::max(busy_until_ns, work.end_ns));
        const std::uint64_t room_ns = begun_ns - work.begin_ns;
        work.end_ns = work.begin_ns + (took_longer ? room_ns / left-- : std::min(history.length_ns, room_ns));
        work.estimated = 1;
        busy_until_ns = work.end_ns;
        if (took_longer) {
            history.trust = 0;
        }
    }
}

} // namespace gpuwb::trace_log
