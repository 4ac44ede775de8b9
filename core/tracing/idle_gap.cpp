#include "core/tracing/idle_gap.hpp"

namespace gpuwb {
namespace {

/// A framework takes up to some tens of microseconds from one launch to the next. Longer is other work.
constexpr double least_pause_s = 250e-6;
/// After a longer kernel, the host has had time to queue the next.
constexpr double longest_tiny_kernel_s = 100e-6;
/// A longer gap is no launch's cost: the thread has lost its core, or the work waits for something else.
constexpr double longest_launch_s = 1e-3;
/// Waiting after more work than this costs too little to matter, unless the program then does much else.
constexpr double longest_small_piece_s = 5e-3;
constexpr double least_share_lost_to_a_wait = 0.15;
/// A GPU takes about this long between the kernels of a graph, and no program can do better.
constexpr double longest_step_in_a_graph_s = 5e-6;

/// Filling a model's weights takes less time in kernels than this.
constexpr double least_real_work_s = 0.1;

constexpr std::size_t most_copies = 64;
constexpr std::size_t most_segments_in_the_tail = 256;

} // namespace

bool IdleGap::Facts::has_large_copy() const {
    return (*this)[Activity::pageable_copy] + (*this)[Activity::large_copy] > 0;
}

bool IdleGap::Facts::is_mostly_allocation() const {
    return (*this)[Activity::allocation] >
           (*this)[Activity::own_code] + (*this)[Activity::launch_call] + (*this)[Activity::wait_call];
}

bool IdleGap::Facts::has_pause() const {
    return (*this)[Activity::own_code] >= least_pause_s * (only_copies ? most_copies : 1);
}

TimeUse IdleGap::Facts::use_of(Activity activity) const {
    const TimeUse building = first_launch ? TimeUse::first_use : TimeUse::rebuilding;
    const TimeUse allocating = early_launch ? TimeUse::first_use : TimeUse::allocating;
    switch (activity) {
    case Activity::tracer:
        return TimeUse::tracer;
    case Activity::short_fill:
        return TimeUse::kernels;
    case Activity::context:
        return TimeUse::context;
    case Activity::build:
        return building;
    case Activity::first_touch:
    case Activity::allocation:
        return allocating;
    case Activity::own_code:
        // Later on, only a build shows that the time before a new kernel went into making it.
        if (first_launch && (!under_way || (*this)[Activity::build] > 0)) {
            return TimeUse::preparing;
        }
        if (has_pause()) {
            return TimeUse::host;
        }
        return is_mostly_allocation() ? allocating : TimeUse::launching;
    case Activity::copy_call:
        if (has_large_copy()) {
            return TimeUse::staging;
        }
        break;
    case Activity::launch_call:
    case Activity::wait_call:
        break;
    default:
        return TimeUse::copies;
    }
    // Drivers put off a part of compiling, and of allocating, until the first launch that needs it.
    return (*this)[Activity::build] > 0                                             ? building
           : new_buffer || is_mostly_allocation() || (early_launch && !only_copies) ? allocating
           : drained && activity != Activity::launch_call                           ? TimeUse::waiting
                                                                                    : TimeUse::launching;
}

void IdleGap::add(Span span, Activity activity) {
    if (!segments_.empty() && segments_.back().activity == activity) {
        segments_.back().span.end_s = span.end_s;
        return;
    }
    if (segments_.size() - tail_ >= most_segments_in_the_tail) {
        compact_tail();
    }
    segments_.push_back({span, activity});
    if (is_transfer(activity)) {
        ++copies_;
        tail_ = segments_.size();
    }
}

/// Keeps each activity's time, and gives up their order.
void IdleGap::compact_tail() {
    std::array<double, activity_count> seconds{};
    for (std::size_t i = tail_; i < segments_.size(); ++i) {
        seconds.at(static_cast<std::size_t>(segments_[i].activity)) += segments_[i].span.length_s();
    }
    double time_s = segments_[tail_].span.begin_s;
    segments_.resize(tail_);
    // From the last, so that the program's own code does not stand where a load would claim it.
    for (std::size_t i = activity_count; i-- > 0;) {
        if (seconds.at(i) > 0) {
            segments_.push_back({{time_s, time_s + seconds.at(i)}, static_cast<Activity>(i)});
            time_s += seconds.at(i);
        }
    }
}

void IdleGap::note_load() {
    // The tracer's own threads interrupt a long compilation several times.
    const auto last_call = std::find_if(segments_.rbegin(), segments_.rend(), [](const Segment& segment) {
        return segment.activity != Activity::own_code && segment.activity != Activity::tracer;
    });
    if (last_call == segments_.rend() && !last_kernel_s_) {
        return; // all that the program has done so far is to start
    }
    for (Segment& segment : std::ranges::subrange(segments_.rbegin(), last_call)) {
        segment.activity = segment.activity == Activity::own_code ? Activity::build : segment.activity;
    }
}

bool IdleGap::is_full() const {
    return copies_ >= most_copies;
}

std::optional<double> IdleGap::begin_s() const {
    return segments_.empty() ? std::nullopt : std::optional(segments_.front().span.begin_s);
}

void IdleGap::close(const Interval* next, Slices& slices) {
    Facts facts{.first_launch = next != nullptr ? next->earlier_launches == 0 : !last_kernel_s_,
                .early_launch = next != nullptr ? next->earlier_launches < many_launches : !last_kernel_s_,
                .new_buffer = next != nullptr && next->new_buffer,
                .drained = drains_ > 0,
                .only_copies = next == nullptr && is_full(),
                .under_way = all_kernels_s_ >= least_real_work_s};
    if (!segments_.empty()) {
        for (const Segment& segment : segments_) {
            facts.seconds.at(static_cast<std::size_t>(segment.activity)) += segment.span.length_s();
        }
        const Span whole{segments_.front().span.begin_s, segments_.back().span.end_s};
        const bool in_graph = next != nullptr && next->in_graph;
        const bool is_step = in_graph && whole.length_s() <= longest_step_in_a_graph_s;
        TimeSplit split;
        for (const Segment& segment : segments_) {
            const TimeUse use = is_step ? TimeUse::kernels : facts.use_of(segment.activity);
            slices.add(segment.span, use);
            split[use] += segment.span.length_s();
        }
        book_losses(facts, split, in_graph, slices.at(whole.end_s - 1e-9));
        if (facts.drained) {
            cycle_begin_s_ = whole.end_s;
            cycle_kernels_s_ = cycle_blocked_s_ = 0;
        }
    }
    last_kernel_s_ = next != nullptr ? std::optional(next->span.length_s()) : last_kernel_s_;
    segments_.clear();
    tail_ = copies_ = 0;
    drains_ = 0;
}

void IdleGap::book_losses(const Facts& facts, const TimeSplit& split, bool in_graph,
                          TraceSlice& slice) const {
    slice.rebuilds += split[TimeUse::rebuilding] > 0 ? 1 : 0;
    slice.pauses += split[TimeUse::host] > 0 ? 1 : 0;
    if (facts[Activity::pageable_copy] > 0) {
        slice.pageable_copies.seconds += facts[Activity::pageable_copy] + split[TimeUse::staging];
    }
    if ((facts.early_launch && !facts.only_copies) || facts[Activity::build] > 0 || facts.has_large_copy()) {
        return;
    }
    // With no wait, the host would have done its part while the GPU worked. That gains the shorter of the
    // time for which the GPU stood idle and the time for which the host stood still.
    const double idle_s =
        split[TimeUse::waiting] + split[TimeUse::launching] + split[TimeUse::host] + split[TimeUse::copies];
    const double gain_s = std::min(idle_s, cycle_blocked_s_);
    const double cycle_s = segments_.back().span.end_s - cycle_begin_s_ - split[TimeUse::tracer];
    if (facts.drained && cycle_kernels_s_ <= longest_small_piece_s &&
        gain_s >= least_share_lost_to_a_wait * cycle_s) {
        slice.needless_waits += {facts.only_copies ? drains_ : 1, gain_s};
    } else if (!in_graph && last_kernel_s_ && *last_kernel_s_ <= longest_tiny_kernel_s &&
               split[TimeUse::launching] > 0 && split[TimeUse::launching] <= longest_launch_s) {
        slice.tiny_launches += {1, split[TimeUse::launching]};
    }
}

void IdleGap::finish(Slices& slices) {
    const bool any_work = last_kernel_s_ || tail_ > 0;
    if (any_work) {
        for (std::size_t i = tail_; i < segments_.size(); ++i) {
            slices.add(segments_[i].span,
                       segments_[i].activity == Activity::tracer ? TimeUse::tracer : TimeUse::ending);
        }
        segments_.resize(tail_);
    }
    close(nullptr, slices);
}

} // namespace gpuwb
