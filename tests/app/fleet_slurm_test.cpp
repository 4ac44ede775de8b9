// gpuwb fleet on a real Slurm cluster of six nodes, whose cards are test doubles.
#include "core/model/text.hpp"
#include "tests/app/command_line.hpp"
#include "tests/app/fleet_rows.hpp"
#include "tests/app/slurm_cluster.hpp"
#include "tests/app/ssh_server.hpp"

#include <csignal>

namespace gpuwb::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

/// See tests/doubles/stand_in_card.
std::string card_with(const std::string& settings) {
    return "STAND_IN_CARD=name=Card;api=Test;units=1;memory_mib=64;cache_mib=1;read=200;download=13;gemm="
           "100;" +
           settings;
}

class FleetOnSlurm : public CommandLine {
protected:
    void SetUp() override {
        // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it
        if (std::getenv("CI") == nullptr && !SlurmCluster::can_start()) {
            GTEST_SKIP() << "a cluster of its own takes namespaces, which only root may make";
        }
        cluster = std::make_unique<SlurmCluster>();
        plugins = doubles_folder();
        before = {"PATH=" + cluster->bin() + ":/usr/bin:/bin"};
    }

    /// From now on Slurm's commands are only on the SSH host "lab".
    void leave_the_cluster() {
        login = std::make_unique<SshServer>(std::vector{"XDG_DATA_HOME=" + scratch / "data",
                                                        "GPUWB_PLUGIN_DIR=" + plugins,
                                                        "FAULTY_MARK=" + scratch / "hung"});
        login->start_logins_with("echo 'Welcome | to | the cluster'; PATH=" + shell_words({cluster->bin()}) +
                                 ":$PATH");
        before = {"PATH=" + login->bin()};
    }

    [[nodiscard]] bool jobs_become(const std::vector<std::string>& jobs) const {
        return eventually([&] { return cluster->jobs() == jobs; });
    }

    /// With one node done, one whose driver hangs, and one in the queue.
    void expect_ctrl_c_to_withdraw_the_jobs(std::vector<std::string> arguments) {
        cluster->set_on("n2", "FAULTY_STAGE=stuck");
        cluster->occupy("n3");
        arguments.insert(arguments.end(), {"-w", "n[1-3]", "--json"});
        Process run(command_of(arguments), "");
        ASSERT_TRUE(says(run, "n1 is measured")) << run.error_tail();
        ASSERT_NE(hung_worker(), 0);
        ASSERT_TRUE(jobs_become({"n2 RUNNING", "n3 PENDING"}));

        kill(static_cast<pid_t>(run.id()), SIGINT);
        std::string printed;
        while (!run.output_ended()) {
            while (const auto line = run.read_line(std::chrono::milliseconds(100))) {
                printed += *line;
            }
        }
        EXPECT_EQ(finish(run), "exit code 130");
        EXPECT_THAT(FleetRows(printed).states, ElementsAre(Pair("n1", "measured"), Pair("n2", "not-measured"),
                                                           Pair("n3", "not-measured")));
        EXPECT_TRUE(jobs_become({}));
        EXPECT_TRUE(eventually([&] { return !any_process_left(); }));
    }

    std::unique_ptr<SlurmCluster> cluster;
    std::unique_ptr<SshServer> login;
};

TEST_F(FleetOnSlurm, APartitionsSlowCardComesFirstAndItsDownNodeHasARow) {
    plugins = doubles_folder() / "card";
    sysroot = scratch.path(); // no sensors, so the nodes do not see each other's work
    before.push_back(card_with("upload=13"));
    cluster->set_on("n3", card_with("upload=6"));
    const Outcome ran = gpuwb({"fleet", "-p", "gpu", "--json"});
    const FleetRows rows(ran.out);
    EXPECT_THAT(rows.states, ElementsAre(Pair("n1", "measured"), Pair("n2", "measured"),
                                         Pair("n3", "measured"), Pair("n4", "measured"), Pair("n6", "down")))
        << ran.err;
    EXPECT_EQ(json::parse(ran.out).at("machines").at(0).at("name"), "n3");
    EXPECT_THAT(rows.reasons.at("n3"), HasSubstr("Upload is 54% lower"));
    EXPECT_THAT(rows.reasons.at("n6"), HasSubstr("down: fan | power supply"));

    // A node's job asks for all of its GPUs.
    ASSERT_TRUE(jobs_become({}));
    EXPECT_THAT(cluster->ask({"squeue", "--noheader", "--states=all", "--format=%n %b"}),
                testing::ContainsRegex("n1 (gres.)?gpu:2"));
}

TEST_F(FleetOnSlurm, ANodeListMaySpanPartitionsAndEachRefusalSaysWhy) {
    const Outcome ran = gpuwb({"fleet", "-w", "n[2,5],n9", "--json"});
    EXPECT_EQ(ran.ending, "exit code 3");
    const FleetRows rows(ran.out);
    EXPECT_THAT(rows.states,
                ElementsAre(Pair("n2", "measured"), Pair("n5", "measured"), Pair("n9", "not-measured")));
    EXPECT_THAT(rows.reasons.at("n9"), HasSubstr("Slurm has no such node"));

    const Outcome mistyped = gpuwb({"fleet", "-p", "gpus"});
    EXPECT_EQ(mistyped.ending, "exit code 2");
    EXPECT_THAT(mistyped.err, HasSubstr("Slurm has no node in a partition 'gpus'"));

    const FleetRows refused(gpuwb({"fleet", "-w", "n2", "--srun-options=--mem=9T", "--json"}).out);
    EXPECT_EQ(refused.states.at("n2"), "not-measured");
    EXPECT_THAT(refused.reasons.at("n2"), AllOf(HasSubstr("Unable to allocate"), Not(HasSubstr("launcher"))));

    const FleetRows missing(gpuwb({"fleet", "-w", "n2", "--remote-gpuwb", scratch / "none", "--json"}).out);
    EXPECT_EQ(missing.states.at("n2"), "not-measured");
    EXPECT_THAT(missing.reasons.at("n2"), HasSubstr("gpuwb is missing on Slurm's node n2"));
}

TEST_F(FleetOnSlurm, ADownAQueuedAndASlowNodeHoldUpNoOther) {
    cluster->occupy("n1");
    std::ignore = cluster->ask({"scontrol", "update", "NodeName=n4", "State=DRAIN", "Reason=ECC errors"});
    // One upload would take it minutes.
    cluster->set_on("n2", "GPUWB_PLUGIN_DIR=" + (doubles_folder() / "card").string());
    before.push_back(card_with("upload=0.0001"));

    const Outcome ran = gpuwb({"fleet", "-w", "n[1-6]", "--time-limit", "15", "--json"});
    const FleetRows rows(ran.out);
    EXPECT_THAT(rows.states,
                ElementsAre(Pair("n1", "queued"), Pair("n2", "timed-out"), Pair("n3", "measured"),
                            Pair("n4", "down"), Pair("n5", "measured"), Pair("n6", "down")))
        << ran.err;
    EXPECT_THAT(rows.reasons.at("n1"), HasSubstr("did not start within 15 s, and was withdrawn"));
    EXPECT_THAT(rows.reasons.at("n2"), HasSubstr("took over 15 s, and was stopped"));
    EXPECT_THAT(rows.reasons.at("n4"), HasSubstr("drained: ECC errors"));
    EXPECT_THAT(ran.err, AllOf(testing::ContainsRegex("1 of 4: n[35] is measured"),
                               testing::ContainsRegex("2 of 4: n[35] is measured")));
    EXPECT_TRUE(jobs_become({}));
}

TEST_F(FleetOnSlurm, CtrlCWithdrawsTheJobs) {
    expect_ctrl_c_to_withdraw_the_jobs({"fleet"});
}

TEST_F(FleetOnSlurm, CtrlCWithdrawsTheJobsThroughALoginHost) {
    leave_the_cluster();
    std::filesystem::create_symlink(gpuwb_program(), scratch / "it's gpuwb");
    expect_ctrl_c_to_withdraw_the_jobs({"fleet", "--login", "lab", "--remote-gpuwb", scratch / "it's gpuwb"});

    const Outcome unreached = gpuwb({"fleet", "--login", "closed", "-p", "gpu"});
    EXPECT_EQ(unreached.ending, "exit code 2");
    EXPECT_THAT(unreached.err, HasSubstr("Connection refused"));
}

} // namespace
} // namespace gpuwb::test
