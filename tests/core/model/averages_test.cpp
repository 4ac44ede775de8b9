#include "core/model/averages.hpp"
#include "tests/support/sessions.hpp"

#include <gtest/gtest.h>

namespace gpuwb::test {
namespace {

TEST(Averages, AProgramCountsAsIdleWhileTheHostWasQuiet) {
    Session session = empty_session();
    add_host_samples(session, 9, {.cores = 8});
    add_host_samples(session, 10, {.cores = 8, .other_cores = 4}); // before the first look
    add_host_samples(session, 11, {.cores = 8, .other_cores = 4, .programs = {{"make", 4}}});
    EXPECT_NEAR(host_average(session.telemetry, {{0, 11}}).value_or(HostSample{}).programs.at(0).cores, 0.4,
                1e-9);
}

TEST(Averages, AProcessCountsAsIdleWhileItWasNotOnTheCard) {
    Session session = empty_session();
    GpuSample shared = healthy_gpu();
    shared.others = {{"python", 1.0}, {"hidden"}};
    add_gpu_samples(session, 1, shared);
    add_gpu_samples(session, 10, healthy_gpu());
    const std::string& card = session.devices.at(0).card;
    const GpuSample mean = gpu_average(session.telemetry, card, {{0, 10}}).value_or(GpuSample{});
    EXPECT_NEAR(mean.others.at(0).busy_share.value_or(0), 0.1, 1e-9);
    EXPECT_EQ(mean.others.at(1).busy_share, std::nullopt);
    EXPECT_EQ(clients_while_listed(session.telemetry, card, {{0, 10}}).at(0).busy_share, 1.0);
}

} // namespace
} // namespace gpuwb::test
