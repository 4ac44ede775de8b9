// Which launches go untimed, and the times that they are given. All times are made up, in nanoseconds.
#include "backends/trace_log/launch_sampler.hpp"

#include <gmock/gmock.h>

namespace gpuwb::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Gt;
using testing::Lt;
using testing::Pair;

class LaunchSampling : public testing::Test {
protected:
    static constexpr std::size_t kernel = 1;

    /// The driver's stamps add 4 µs, so 6 µs stand for a kernel of 2.
    void time(int runs, std::uint64_t length_ns = 6'000) {
        for (int i = 0; i < runs; ++i) {
            sampler.note_timed(kernel, length_ns);
        }
    }

    int untimed_of(int launches, std::uint64_t interval_ns = 5'000, std::size_t key = kernel) {
        int untimed = 0;
        for (int i = 0; i < launches; ++i) {
            now_ns += interval_ns;
            untimed += sampler.may_go_untimed(key, now_ns) ? 1 : 0;
        }
        return untimed;
    }

    /// The begin and end of two launches whose calls returned at 10 and 20 µs. The next was ready at 30 µs.
    std::vector<std::pair<std::uint64_t, std::uint64_t>> placed(std::uint64_t busy_until_ns,
                                                                std::uint64_t next_begun_ns) {
        std::vector<trace_log::UntimedLaunch> launches{{kernel, {.begin_ns = 6'000, .end_ns = 10'000}},
                                                       {kernel, {.begin_ns = 16'000, .end_ns = 20'000}}};
        sampler.place(launches, busy_until_ns, 30'000, next_begun_ns);
        std::vector<std::pair<std::uint64_t, std::uint64_t>> times;
        for (const trace_log::UntimedLaunch& launch : launches) {
            EXPECT_EQ(launch.work.estimated, 1);
            times.emplace_back(launch.work.begin_ns, launch.work.end_ns);
        }
        return times;
    }

    trace_log::LaunchSampler sampler;
    std::uint64_t now_ns = 0;
};

TEST_F(LaunchSampling, BeginsOnlyAfterManyShortRunsAndStillTimesAFew) {
    time(63);
    EXPECT_EQ(untimed_of(100), 0);
    time(1);
    EXPECT_THAT(3200 - untimed_of(3200), AllOf(Gt(50), Lt(150)));
    EXPECT_EQ(untimed_of(100, 5'000, kernel + 1), 0);
}

TEST_F(LaunchSampling, LongKernelsAndRareLaunchesAreAllTimed) {
    time(1000, 20'000);
    EXPECT_EQ(untimed_of(100), 0);
    time(1000);
    EXPECT_EQ(untimed_of(100, 60'000), 0);
    EXPECT_GT(untimed_of(100), 0);
}

TEST_F(LaunchSampling, AStrayStampIsBorneAndALongRunEndsIt) {
    time(1000);
    time(1, 80'000);
    EXPECT_GT(untimed_of(100), 0);
    time(1, 1'000'000);
    EXPECT_EQ(untimed_of(100), 0);
}

TEST_F(LaunchSampling, EndlessKindsOfLaunchAreNotAllRemembered) {
    time(1000);
    for (std::size_t other = kernel + 1; other < 10'000; ++other) {
        sampler.note_timed(other, 6'000);
    }
    EXPECT_EQ(untimed_of(100), 0);
}

TEST_F(LaunchSampling, AnUntimedLaunchFollowsItsCallAndEarlierWorkAndEndsBeforeTheNext) {
    time(64);
    EXPECT_THAT(placed(0, 31'000), ElementsAre(Pair(10'000, 12'000), Pair(20'000, 22'000)));
    EXPECT_THAT(placed(500'000, 505'000), ElementsAre(Pair(500'000, 502'000), Pair(502'000, 504'000)));
    EXPECT_THAT(placed(500'000, 501'000), ElementsAre(Pair(500'000, 501'000), Pair(501'000, 501'000)));
    EXPECT_GT(untimed_of(100), 0);
}

TEST_F(LaunchSampling, LaunchesThatWereNotShortAfterAllShareTheDelayAndAreTimedAgain) {
    time(1000);
    EXPECT_THAT(placed(0, 2'010'000), ElementsAre(Pair(10'000, 1'010'000), Pair(1'010'000, 2'010'000)));
    EXPECT_EQ(untimed_of(100), 0);
}

} // namespace
} // namespace gpuwb::test
