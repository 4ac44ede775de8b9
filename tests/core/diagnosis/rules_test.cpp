#include "core/diagnosis/diagnosis.hpp"
#include "tests/support/sessions.hpp"

#include <gmock/gmock.h>

namespace gpuwb::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

HostSample quiet() {
    return {.cores = 16, .other_cores = 0.05, .run_queue_share = 0};
}

/// Three points of a second each.
Session session_on(const std::string& device) {
    Session session = empty_session();
    for (int i = 0; i < 3; ++i) {
        add_result(session, upload(device, mib), 1e9);
    }
    return session;
}

/// The load lasts from 1 s until `until_s`.
Diagnosis with_load(const std::string& device, const HostSample& load, double until_s = 2) {
    Session session = session_on(device);
    add_host_samples(session, 1, quiet());
    add_host_samples(session, until_s, load);
    add_host_samples(session, 3, quiet());
    return diagnose(session);
}

/// The clock is changed from 1 s until `until_s`.
Diagnosis with_clock(double mhz, bool capped, double until_s = 2, const std::string& device = "cuda:0") {
    Session session = session_on(device);
    add_gpu_samples(session, 1, 1980, false);
    add_gpu_samples(session, until_s, mhz, capped);
    add_gpu_samples(session, 3, 1980, false);
    return diagnose(session);
}

TEST(HostLoad, FlagsOnlyThePointsUnderTheLoadAndNamesIt) {
    const Diagnosis diagnosis = with_load("cuda:0", {.cores = 16,
                                                     .other_cores = 15,
                                                     .run_queue_share = 0.4,
                                                     .programs = {{"cc1plus", 14}, {"top", 0.1}}});
    ASSERT_EQ(diagnosis.findings.size(), 1);
    const Finding& finding = diagnosis.findings[0];
    EXPECT_EQ(finding.severity, Severity::warning);
    EXPECT_THAT(finding.results, ElementsAre(1));
    EXPECT_THAT(finding.evidence, AllOf(HasSubstr("15.0 of 16 cores busy, chiefly cc1plus, and"),
                                        HasSubstr("40% of the time"), HasSubstr("likely")));
    EXPECT_THAT(finding.action, HasSubstr("cc1plus"));
    EXPECT_THAT(diagnosis.flags(1), ElementsAre("host-load"));
    EXPECT_THAT(diagnosis.flags(2), IsEmpty());
}

TEST(HostLoad, BusyNeighboursDisturbACpuDeviceButNotAGpu) {
    const HostSample neighbours{.cores = 16, .other_cores = 3, .run_queue_share = 0.001};
    EXPECT_THAT(with_load("cuda:0", neighbours).findings, IsEmpty());
    EXPECT_EQ(with_load("opencl:1", neighbours).warnings(), 1);
}

TEST(HostLoad, ANeighbourOnTheTimingThreadsCoreDisturbsAGpu) {
    EXPECT_EQ(with_load("cuda:0", {.cores = 16, .other_cores = 0.6, .run_queue_share = 0.5}).warnings(), 1);
}

TEST(HostLoad, IsSilentAboutABlipAndAboutOurOwnThreads) {
    EXPECT_THAT(with_load("opencl:1", {.cores = 2, .other_cores = 2}, 1.2).findings, IsEmpty());
    const Diagnosis own = with_load("opencl:1", {.cores = 2, .other_cores = 0.1, .run_queue_share = 0.6});
    EXPECT_THAT(own.findings, IsEmpty());
    EXPECT_THAT(own.passed, Contains(Field(&Check::id, "host-load")));
}

TEST(HostLoad, ARunTooShortToJudgeIsNotCalledQuiet) {
    Session session = session_on("opencl:1");
    add_host_samples(session, 0.2, {.cores = 2, .other_cores = 1.5});
    EXPECT_THAT(diagnose(session).not_checked, Contains(Field(&Check::text, HasSubstr("too short"))));
}

TEST(PowerCap, GivesTheClockAndTheLossThroughEitherApi) {
    for (const char* device : {"cuda:0", "opencl:0"}) {
        const Diagnosis diagnosis = with_clock(1455, true, 2, device);
        ASSERT_EQ(diagnosis.warnings(), 1);
        EXPECT_EQ(diagnosis.findings[0].headline,
                  "The power cap lowered the clock of the H100 by 27% during 1 point (bandwidth)");
        EXPECT_THAT(diagnosis.findings[0].evidence,
                    AllOf(HasSubstr("1455 MHz, down from 1980"), HasSubstr("limit of 700 W")));
        EXPECT_THAT(diagnosis.findings[0].results, ElementsAre(1));
    }
}

TEST(PowerCap, ASmallLossIsANote) {
    EXPECT_THAT(with_clock(1880, true).findings, ElementsAre(Field(&Finding::severity, Severity::note)));
}

TEST(PowerCap, NeedsTheFlagAndALowerClockForMostOfAPoint) {
    EXPECT_THAT(with_clock(1965, true).findings, IsEmpty());
    EXPECT_THAT(with_clock(345, false).findings, IsEmpty());
    EXPECT_THAT(with_clock(1455, true, 1.2).findings, IsEmpty());
    EXPECT_THAT(with_clock(1455, true, 2, "opencl:1").findings, IsEmpty());
}

TEST(PowerCap, ComparesWithTheClockSeenNotTheRatedOne) {
    Session session = session_on("cuda:0");
    add_gpu_samples(session, 1, 1700, false);
    add_gpu_samples(session, 3, 1690, true);
    EXPECT_THAT(diagnose(session).findings, IsEmpty());
}

TEST(PowerCap, AnIdleClockIsNotTheFreeOne) {
    Session session = session_on("cuda:0");
    add_gpu_samples(session, 0.1, 345, false);
    add_gpu_samples(session, 3, 1400, true);
    EXPECT_THAT(diagnose(session).findings,
                ElementsAre(Field(&Finding::evidence, HasSubstr("1400 MHz, down from 1980"))));
}

TEST(HostLoad, AStarvedTimingThreadIsNotCalledQuiet) {
    const Diagnosis diagnosis = with_load("cuda:0", {.cores = 16, .other_cores = 0, .run_queue_share = 0.6});
    EXPECT_THAT(diagnosis.passed, IsEmpty());
    EXPECT_THAT(diagnosis.not_checked,
                Contains(Field(&Check::text, HasSubstr("waited for a core 20% of the time"))));
}

TEST(Diagnosis, PointsAfterASensorStopsAreNotChecked) {
    Session session = session_on("cuda:0");
    add_host_samples(session, 2, quiet());
    add_gpu_samples(session, 2, 1980, false);
    EXPECT_THAT(
        diagnose(session).not_checked,
        AllOf(testing::SizeIs(2), testing::Each(Field(&Check::text, HasSubstr("for 1 of 3 points")))));
    session.pending = {upload("cuda:0", mib)}; // live, those readings are still on their way
    EXPECT_THAT(diagnose(session).not_checked, IsEmpty());
}

TEST(Diagnosis, AMissingSensorIsNeverClean) {
    Session session = session_on("cuda:0");
    session.telemetry.gaps = {{"cuda:0", "no NVML"}};
    const Diagnosis diagnosis = diagnose(session);
    EXPECT_THAT(diagnosis.passed, IsEmpty());
    EXPECT_THAT(diagnosis.not_checked,
                ElementsAre(Field(&Check::id, "host-load"), Field(&Check::text, "on the H100, no NVML")));
    EXPECT_EQ(verdict(session, diagnosis),
              "3 points measured and verified. No warnings, but 2 checks could not be made.");
}

TEST(Diagnosis, TheVerdictCountsEveryOutcome) {
    Session session = empty_session();
    for (const Status status :
         {Status::wrong_result, Status::crashed, Status::unsupported, Status::cancelled}) {
        session.results.push_back({upload("cuda:0", 1), status, "why"});
    }
    EXPECT_EQ(verdict(session, diagnose(session)),
              "Nothing was measured, 2 failed, 1 unsupported, 1 cancelled.");
}

} // namespace
} // namespace gpuwb::test
