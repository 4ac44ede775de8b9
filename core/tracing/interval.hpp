#pragma once

#include "core/model/program_trace.hpp"
#include "core/system/usage.hpp"

namespace gpuwb {

/// What is going on at a moment. Where several things are, the first of them in this order counts.
enum class Activity : std::uint8_t {
    kernel,
    pageable_copy, ///< A large one.
    large_copy,
    small_copy,
    /// Libraries clear a workspace before many a kernel, so such a fill says nothing about what came before.
    short_fill,
    first_touch,
    tracer,
    context,
    build,
    allocation,
    copy_call,
    launch_call,
    wait_call,
    own_code
};
constexpr std::size_t activity_count = static_cast<std::size_t>(Activity::own_code) + 1;

/// Work on a device that does not end the gap between two kernels.
constexpr bool is_transfer(Activity activity) {
    return activity >= Activity::pageable_copy && activity <= Activity::short_fill;
}

/// A call, a piece of work or a look at a thread, on the session's clock.
struct Interval {
    static constexpr std::uint32_t none = UINT32_MAX;

    Span span;
    float tracer_s = 0;             ///< What tracing a call cost, which is taken to follow it.
    std::uint32_t operation = none; ///< Indices into the trace's lists.
    std::uint32_t track = none;
    Activity activity = Activity::own_code;
    OperationKind kind = OperationKind::kernel;
    std::uint8_t earlier_launches = 0; ///< Of this kernel in its process, up to `many_launches`.
    bool new_buffer = false;
    bool in_graph = false;
    std::optional<ThreadState> thread; ///< For a look at a thread, which takes no time.
};

/// A kernel's launches before this one are start-up: libraries try their kernels, and caches fill.
constexpr std::uint8_t many_launches = 3;

} // namespace gpuwb
