#pragma once

#include "core/tracing/interval.hpp"
#include "core/tracing/slices.hpp"

namespace gpuwb {

/// The time between two kernels. Its cause is known only once the second has begun: the same call is start-up
/// before a kernel's first launch, and a fault before its thousandth.
class IdleGap {
public:
    /// Spans come in order, and touch.
    void add(Span span, Activity activity);
    /// The program hands code to the driver. What it did just before was to make that code.
    void note_load();
    /// A call that waits for the GPU has returned, so the program let it run dry.
    void note_wait_ended() { ++drains_; }
    /// For the time since the last gap that was drained.
    void note_kernel_time(double seconds) {
        cycle_kernels_s_ += seconds;
        all_kernels_s_ += seconds;
    }
    void note_blocked_time(double seconds) { cycle_blocked_s_ += seconds; }

    /// It has so many copies that it should be closed with no kernel.
    [[nodiscard]] bool is_full() const;
    /// Nothing if it is empty.
    [[nodiscard]] std::optional<double> begin_s() const;

    /// Books the gap's time by its causes, and empties it. `next` is null if no kernel follows.
    void close(const Interval* next, Slices& slices);
    /// As `close`, at the program's end.
    void finish(Slices& slices);

private:
    struct Segment {
        Span span;
        Activity activity = Activity::own_code;
    };
    /// What holds for the gap as a whole.
    struct Facts {
        std::array<double, activity_count> seconds{};
        bool first_launch = false;
        bool early_launch = false;
        bool new_buffer = false;
        bool drained = false;
        bool only_copies = false; ///< It is a run of copies with no kernel between.
        bool under_way = false;   ///< The program has already done real work in kernels.

        [[nodiscard]] double operator[](Activity activity) const {
            return seconds.at(static_cast<std::size_t>(activity));
        }
        [[nodiscard]] bool has_large_copy() const;
        /// Freeing waits for the GPU, and so also exposes the launch that follows.
        [[nodiscard]] bool is_mostly_allocation() const;
        [[nodiscard]] bool has_pause() const;
        [[nodiscard]] TimeUse use_of(Activity activity) const;
    };

    void compact_tail();
    void book_losses(const Facts& facts, const TimeSplit& split, bool in_graph, TraceSlice& slice) const;

    std::vector<Segment> segments_;
    std::size_t tail_ = 0; ///< Where the segments after the last copy begin.
    std::size_t copies_ = 0;
    std::uint64_t drains_ = 0;
    double all_kernels_s_ = 0;
    std::optional<double> last_kernel_s_; ///< How long the kernel before the gap took, if there was one.
    double cycle_begin_s_ = 0;
    double cycle_kernels_s_ = 0;
    double cycle_blocked_s_ = 0;
};

} // namespace gpuwb
