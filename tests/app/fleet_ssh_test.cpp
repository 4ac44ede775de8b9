// gpuwb fleet on SSH hosts, all of which are one real sshd on loopback.
#include "core/model/text.hpp"
#include "tests/app/command_line.hpp"
#include "tests/app/fleet_rows.hpp"
#include "tests/app/ssh_server.hpp"

namespace gpuwb::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::UnorderedElementsAre;

class FleetOverSsh : public CommandLine {
protected:
    FleetOverSsh() {
        before = {"PATH=" + server.bin() + ":/usr/bin:/bin"};
        start_logins_with("");
    }

    /// Each login has a lock of its own, as a machine has. $T is the test's folder.
    void start_logins_with(const std::string& commands) const {
        server.start_logins_with("T=" + shell_words({scratch.path()}) +
                                 "; export GPUWB_LOCK_DIR=\"$T/lock$$\"\n" + commands);
    }

    /// Puts an ssh before the server's, which first runs these shell commands.
    void start_ssh_with(const std::string& commands) {
        scratch.write("bin/ssh", "#!/bin/sh\nT=" + shell_words({scratch.path()}) + "\n" + commands +
                                     "\nexec " + shell_words({server.bin() + "/ssh"}) + " \"$@\"\n");
        fs::permissions(scratch / "bin/ssh", fs::perms::owner_all);
        before = {"PATH=" + scratch / "bin" + ":/usr/bin:/bin"};
    }

    SshServer server{{"XDG_DATA_HOME=" + scratch / "data", "GPUWB_PLUGIN_DIR=" + doubles_folder().string()}};
};

TEST_F(FleetOverSsh, AListAndAFileAreMeasuredOnceEachAndSaved) {
    scratch.write("hosts.txt", "\xef\xbb\xbf# rack 1\r\nlab-2\r\n\r\nlab-3 slots=4\r\n");
    const Outcome ran = gpuwb({"fleet", "--host", "lab-[1-2]", "--hosts-file", scratch / "hosts.txt", "-o",
                               scratch / "new/out", "--json"});
    EXPECT_THAT(FleetRows(ran.out).states,
                ElementsAre(Pair("lab-1", "measured"), Pair("lab-2", "measured"), Pair("lab-3", "measured")))
        << ran.err;
    EXPECT_EQ(server.commands(), "gpuwb worker\ngpuwb worker\ngpuwb worker\n");
    EXPECT_EQ(history().size(), 3);

    std::vector<std::string> saved;
    for (const fs::path& file : fs::directory_iterator(scratch / "new/out")) {
        saved.push_back(file.filename());
        EXPECT_EQ(json::parse(scratch.read(file)).at("request").at("host"), file.stem().string());
    }
    EXPECT_THAT(saved, UnorderedElementsAre("lab-1.gpuwb", "lab-2.gpuwb", "lab-3.gpuwb"));
    EXPECT_EQ(json::parse(gpuwb({"fleet", scratch / "new/out", "--json"}).out).at("machines").size(), 3);
    EXPECT_TRUE(eventually([&] { return !any_process_left(); }));
}

TEST_F(FleetOverSsh, AnUnreachableHostIsDownAndOneThatRefusesTheLoginIsNot) {
    const Outcome ran = gpuwb({"fleet", "--host", "closed,locked,lab,lab-2", "--json"});
    EXPECT_EQ(ran.ending, "exit code 3");
    const FleetRows rows(ran.out);
    EXPECT_THAT(rows.states, ElementsAre(Pair("closed", "down"), Pair("lab", "measured"),
                                         Pair("lab-2", "measured"), Pair("locked", "not-measured")));
    EXPECT_THAT(rows.reasons.at("closed"), HasSubstr("Connection refused"));
    EXPECT_THAT(rows.reasons.at("locked"), HasSubstr("wants a password or another key"));
}

TEST_F(FleetOverSsh, NoMoreMachinesRunAtOnceThanItsJobs) {
    // Each ssh notes how many are running. The first waits for the second.
    start_ssh_with(R"sh(mkdir -p "$T/ssh"; touch "$T/ssh/$$"
                        until [ "$(ls "$T/ssh" | wc -l)" -ge 2 ]; do sleep 0.05; done
                        n=0; for p in $(ls "$T/ssh"); do [ -d /proc/$p ] && n=$((n + 1)); done
                        echo $n >> "$T/running")sh");
    const Outcome ran = gpuwb({"fleet", "--host", "lab-[1-6]", "-j", "2", "--json"});
    EXPECT_THAT(FleetRows(ran.out).states,
                testing::AllOf(testing::SizeIs(6), testing::Each(Pair(testing::_, "measured"))));
    EXPECT_EQ(std::ranges::max(split(scratch.read("running"), '\n')), "2");
}

TEST_F(FleetOverSsh, AHostThatNeverAnswersGivesItsTurnToTheNext) {
    start_ssh_with(
        R"(case "$*" in *" mute "*) [ -e "$T/asked" ] || { touch "$T/asked"; exec sleep 300; };; esac)");
    const Outcome ran = gpuwb({"fleet", "--host", "mute,lab", "-j", "1"});
    EXPECT_THAT(ran.err, HasSubstr("1 of 2: lab is measured"));
    EXPECT_THAT(ran.err, HasSubstr("2 of 2: mute is measured"));
}

TEST_F(FleetOverSsh, AHostThatNeverAnswersIsGivenUpAtTheTimeLimit) {
    start_logins_with("exec cat 3>&1 > /dev/null");
    const FleetRows rows(gpuwb({"fleet", "--host", "lab", "--time-limit", "2", "--json"}).out);
    EXPECT_THAT(rows.states, ElementsAre(Pair("lab", "timed-out")));
    EXPECT_TRUE(eventually([&] { return !any_process_left(); }));
}

TEST_F(FleetOverSsh, AConnectionThatABusyServerDropsIsTriedOnceMore) {
    start_ssh_with(R"(case "$*" in *" never "*) false;; *) ! mkdir "$T/dropped" 2> /dev/null;; esac ||
                      { echo 'Connection closed by 127.0.0.1 port 22' >&2; exit 255; })");
    EXPECT_THAT(FleetRows(gpuwb({"fleet", "--host", "lab,never", "--json"}).out).states,
                ElementsAre(Pair("lab", "measured"), Pair("never", "down")));
}

TEST_F(FleetOverSsh, BadInputStopsAllBeforeAnyLogin) {
    scratch.write("hosts.txt", "lab\n-v\n");
    const auto refusal_of = [&](const std::vector<std::string>& arguments) {
        const Outcome ran = gpuwb(arguments);
        EXPECT_EQ(ran.ending, "exit code 2") << ran.err;
        return ran.err;
    };
    EXPECT_THAT(refusal_of({"fleet", "--hosts-file", scratch / "hosts.txt"}),
                HasSubstr("line 2: '-v' is not a host"));
    EXPECT_THAT(refusal_of({"fleet", "--host", "lab", "-o", scratch / "hosts.txt"}),
                HasSubstr("cannot make the folder"));
    EXPECT_THAT(refusal_of({"fleet", "--host", "lab", "--login", "lab"}),
                HasSubstr("name a partition or nodes"));
    EXPECT_THAT(refusal_of({"fleet", "-j", "4"}), HasSubstr("name machines with --host"));
    EXPECT_EQ(server.commands(), "");
}

} // namespace
} // namespace gpuwb::test
