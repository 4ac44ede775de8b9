#include "core/tracing/accountant.hpp"

namespace gpuwb {

Activity Accountant::activity() const {
    std::size_t first = 0;
    while (first + 1 < activity_count && under_way_[first] == 0) {
        ++first;
    }
    return static_cast<Activity>(first);
}

void Accountant::add(const Interval& interval) {
    advance_to(interval.span.begin_s);
    if (interval.thread) {
        if (activity() == Activity::own_code) {
            ThreadStates& states = slices_.at(now_s_).threads;
            ++(interval.thread == ThreadState::running   ? states.running
               : interval.thread == ThreadState::on_disk ? states.on_disk
                                                         : states.asleep);
        }
        return;
    }
    if (interval.activity == Activity::kernel) {
        gap_.close(&interval, slices_);
    } else if (is_transfer(interval.activity) && gap_.is_full()) {
        gap_.close(nullptr, slices_);
    } else if (interval.kind == OperationKind::load && activity() == Activity::own_code) {
        gap_.note_load();
    }
    count(interval);
    begin({interval.span.end_s, kernel_clock_s_, interval.tracer_s,
           is_call(interval.kind) ? interval.operation : Interval::none, interval.activity});
}

void Accountant::count(const Interval& interval) {
    if (interval.operation == Interval::none) {
        return;
    }
    TraceSlice& slice = slices_.at(now_s_);
    slice.launches += interval.kind == OperationKind::kernel ? 1 : 0;
    slice.allocations +=
        interval.kind == OperationKind::allocate || interval.kind == OperationKind::release ? 1 : 0;
    slice.pageable_copies.count += interval.activity == Activity::pageable_copy ? 1 : 0;
}

void Accountant::begin(const End& end) {
    ++under_way_[static_cast<std::size_t>(end.activity)];
    ends_.push(end);
}

void Accountant::advance_to(double time_s) {
    while (!ends_.empty() && ends_.top().time_s <= time_s) {
        const End end = ends_.top();
        ends_.pop();
        spend_until(end.time_s);
        --under_way_[static_cast<std::size_t>(end.activity)];
        // A copy's call has waited if kernels ran during it, and none does now.
        const double behind_s = kernel_clock_s_ - end.kernel_clock_s;
        if (!has(Activity::kernel) &&
            (end.activity == Activity::wait_call || (end.activity == Activity::copy_call && behind_s > 0))) {
            gap_.note_wait_ended();
        }
        if (end.operation != Interval::none) {
            behind_kernels_s_.resize(std::max<std::size_t>(behind_kernels_s_.size(), end.operation + 1));
            behind_kernels_s_[end.operation] += behind_s;
        }
        if (end.tracer_s > 0) {
            begin({.time_s = end.time_s + end.tracer_s, .activity = Activity::tracer});
        }
    }
    spend_until(time_s);
}

void Accountant::spend_until(double time_s) {
    if (time_s <= now_s_) {
        return;
    }
    const Span span{now_s_, time_s};
    now_s_ = time_s;
    if (has(Activity::wait_call) || has(Activity::copy_call)) {
        gap_.note_blocked_time(span.length_s());
    }
    if (has(Activity::kernel)) {
        kernel_clock_s_ += span.length_s();
        gap_.note_kernel_time(span.length_s());
        slices_.add(span, TimeUse::kernels);
    } else {
        gap_.add(span, activity());
    }
}

void Accountant::finish(double end_s) {
    advance_to(end_s);
    gap_.finish(slices_);
}

std::vector<TraceSlice> Accountant::slices() const {
    return slices_.until(gap_.begin_s().value_or(now_s_));
}

double Accountant::behind_kernels_s(std::size_t operation) const {
    return operation < behind_kernels_s_.size() ? behind_kernels_s_[operation] : 0;
}

} // namespace gpuwb
