// The peer test, through the real program: on made-up cards (see linked_cards.hpp), on two of PoCL's devices,
// and on a real card's recording.
#include "tests/app/command_line.hpp"
#include "tests/support/sessions.hpp"

namespace gpuwb::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::vector<std::string> ids_in(const json& list) {
    std::vector<std::string> ids;
    for (const json& each : list) {
        ids.push_back(each.at("id"));
    }
    return ids;
}

/// "faulty:0 direct" for each point that the first finding is about.
std::vector<std::string> points_of_finding(const json& summary) {
    std::vector<std::string> points;
    for (const json& index : summary.at("findings").at(0).at("results")) {
        const json& result = summary.at("results").at(index.get<std::size_t>());
        points.push_back(result.at("device").get<std::string>() + " " +
                         result.at("params").at("route").get<std::string>());
    }
    return points;
}

/// The first two cards are under one switch, and the third is on another NUMA node.
class Peer : public CommandLine {
protected:
    void SetUp() override {
        sysroot = scratch / "root";
        for (const std::string& port : {root_port, board_switch, first_port, second_port, far_port}) {
            add_device(port, "0x10b5", port == board_switch ? "8" : "16");
        }
        fs::create_directories(scratch / "root/sys/bus/pci/devices");
        for (const std::string& card :
             {first_card, second_port + "/0000:04:00.0", far_port + "/0000:81:00.0"}) {
            add_device(card, "0x1234", "16");
            scratch.write(card + "/numa_node", card.starts_with(far_port) ? "1\n" : "0\n");
            fs::create_symlink(scratch / card,
                               scratch.path() / "root/sys/bus/pci/devices" / fs::path(card).filename());
        }
    }

    void add_device(const std::string& folder, const char* vendor, const char* width) const {
        scratch.write(folder + "/vendor", vendor);
        scratch.write(folder + "/max_link_speed", "16.0 GT/s PCIe\n");
        scratch.write(folder + "/max_link_width", width);
        scratch.write(folder + "/config", std::string(64, '\0')); // all that a user other than root can read
    }

    /// Gives every port its whole configuration space, in which ACS is the second extended capability.
    void read_as_root(const std::string& redirecting_port) const {
        for (const std::string& port : {root_port, first_port, second_port, far_port}) {
            std::string config(4096, '\0');
            config[0x100] = 0x01;
            config[0x103] = 0x14; // the next is at 0x140
            config[0x140] = 0x0d;
            config[0x146] = port == redirecting_port ? '\x1d' : '\x01';
            scratch.write(port + "/config", config);
        }
    }

    json run(const std::string& fault, std::vector<std::string> arguments,
             const std::string& ending = "exit code 0") {
        plugins = doubles_folder();
        before = {"FAULTY_PEERS=" + fault};
        arguments.insert(arguments.begin(), {"run", "peer", "--json", "-o", scratch / "peer.gpuwb"});
        const Outcome outcome = gpuwb(arguments);
        EXPECT_EQ(outcome.ending, ending) << outcome.err;
        return json::parse(outcome.out);
    }

    const std::string root_port = "root/sys/devices/pci0000:00/0000:00:01.0";
    const std::string board_switch = root_port + "/0000:01:00.0";
    const std::string first_port = board_switch + "/0000:02:08.0";
    const std::string second_port = board_switch + "/0000:02:10.0";
    const std::string first_card = first_port + "/0000:03:00.0";
    const std::string far_port = "root/sys/devices/pci0000:80/0000:80:01.0";
    const std::vector<std::string> copies{"--set", "route=direct,through-host", "--set", "size=1MiB"};
};

TEST_F(Peer, SoundCardsPassEveryCheckAndTheirTreeIsDrawn) {
    read_as_root(second_port);
    scratch.write(first_card + "/iommu_group/type", "identity\n");
    const json summary = run("none", {});
    EXPECT_THAT(summary.at("findings"), IsEmpty());
    EXPECT_THAT(ids_in(summary.at("passed")),
                testing::IsSupersetOf({"peer-corrupt", "peer-slower-than-host", "shared-link"}));
    // Six directions by two routes at two sizes, and each card's uploads and downloads.
    const std::string file = scratch / "peer.gpuwb";
    EXPECT_THAT(statuses(file), AllOf(testing::SizeIs(30), Each("ok")));
    EXPECT_EQ(
        run_program({"jsonschema", "-i", file, source_folder() / "resources/session.schema.json"}).ending,
        "exit code 0");

    const auto tree =
        ContainsRegex("├─ Root port 0000:00:01.0 *\n"
                      "[^\n]*└─ Switch 0000:01:00.0 +PCIe 4 x8 +off *\n"
                      "[^\n]*├─ Linked 0000:03:00.0 .faulty:0. +PCIe 4 x16 +off +passthrough +0 *\n"
                      "[^\n]*└─ Linked 0000:04:00.0 .faulty:1. +PCIe 4 x16 +redirects +off +0 *\n"
                      "[^\n]*└─ Root port 0000:80:01.0 *\n"
                      "[^\n]*└─ Linked 0000:81:00.0 .faulty:2. +PCIe 4 x16 +off +off +1");
    EXPECT_THAT(gpuwb({"show", file}).out, tree);
    ASSERT_EQ(gpuwb({"export", file, "-o", scratch / "report.md"}).ending, "exit code 0");
    EXPECT_THAT(scratch.read("report.md"), HasSubstr("└─ Switch 0000:01:00.0"));
}

TEST_F(Peer, ASharedLinkIsFoundWithItsSwitch) {
    const json summary = run("shared", {"--set", "route=uploads"});
    ASSERT_THAT(ids_in(summary.at("findings")), ElementsAre("shared-link"));
    EXPECT_THAT(points_of_finding(summary), ElementsAre("faulty:0 uploads", "faulty:1 uploads"));
    EXPECT_THAT(summary.at("findings").dump(),
                HasSubstr("The switch at 0000:01:00.0 has one link to the host for faulty:0 and faulty:1."));
    EXPECT_THAT(summary.at("passed").dump(), HasSubstr("faulty:2 keeps its rate"));
}

TEST_F(Peer, AccessThatIsOffIsANoteAndUnreadAcsIsNotCalledOff) {
    const json summary = run("no-access", copies);
    ASSERT_THAT(ids_in(summary.at("findings")), ElementsAre("peer-access-off"));
    EXPECT_EQ(summary.at("findings").at(0).at("severity"), "note");
    EXPECT_THAT(points_of_finding(summary), ElementsAre("faulty:0 direct", "faulty:1 direct"));
    EXPECT_EQ(summary.at("findings").at(0).at("evidence"),
              "faulty:0 and faulty:1 are under the switch at 0000:01:00.0. ACS can be read only by root. The "
              "IOMMU is off.");
}

TEST_F(Peer, ADirectPathSlowerThanTheHostsIsAWarningWithAcsAndTheIommu) {
    read_as_root(first_port);
    scratch.write(first_card + "/iommu_group/type", "DMA-FQ\n");
    const json summary = run("slow", copies);
    ASSERT_THAT(ids_in(summary.at("findings")), ElementsAre("peer-slower-than-host"));
    EXPECT_EQ(summary.at("findings").at(0).at("severity"), "warning");
    EXPECT_THAT(points_of_finding(summary), ElementsAre("faulty:0 direct", "faulty:1 direct"));
    EXPECT_THAT(summary.at("findings").dump(),
                AllOf(HasSubstr("1.98 GB/s against 9.54 GB/s"),
                      HasSubstr("ACS redirects their traffic at 0000:02:08.0. The IOMMU is translating")));
}

TEST_F(Peer, OneByteLostInEveryOtherCopyMakesTheCardFaulty) {
    const json summary = run("lossy", copies, "exit code 1");
    ASSERT_THAT(ids_in(summary.at("findings")), ElementsAre("peer-corrupt"));
    EXPECT_THAT(points_of_finding(summary), ElementsAre("faulty:0 direct"));
    EXPECT_THAT(summary.at("findings").dump(),
                AllOf(HasSubstr("from faulty:0 to faulty:1 lose data"), HasSubstr("at byte 1048575"),
                      HasSubstr("NCCL_P2P_DISABLE")));
    EXPECT_EQ(summary.at("health").at(0).at("state"), "faulty");
    EXPECT_THAT(ids_in(summary.at("passed")), Not(testing::Contains("peer-corrupt")));
}

TEST_F(Peer, ALoneCardSaysWhyThereIsNothingToDo) {
    const json summary = run("none", {"-d", "faulty:0"});
    EXPECT_THAT(ids_in(summary.at("findings")), ElementsAre("no-peer"));
    EXPECT_THAT(statuses(scratch / "peer.gpuwb"), ElementsAre("unsupported"));
}

TEST_F(Peer, TwoOfPoclsDevicesCopyEveryByteAndAreBlamedForNoLink) {
    before = {"POCL_DEVICES=pthread basic"};
    const json listed = json::parse(gpuwb({"devices", "--json"}).out);
    std::vector<std::string> arguments{
        "run", "peer", "--set", "size=1MiB", "--json", "-o", scratch / "peer.gpuwb"};
    for (const json& device : listed.at("devices")) {
        if (device.at("driver").get<std::string>().starts_with("Portable Computing Language")) {
            arguments.insert(arguments.end(), {"-d", device.at("id")});
        }
    }
    const Outcome outcome = gpuwb(arguments);
    ASSERT_EQ(outcome.ending, "exit code 0") << outcome.err;
    const json summary = json::parse(outcome.out);
    EXPECT_THAT(statuses(scratch / "peer.gpuwb"), AllOf(testing::SizeIs(8), Each("ok")));
    EXPECT_THAT(summary.at("passed").dump(), HasSubstr("Every byte arrived at 4 points"));
    EXPECT_THAT(ids_in(summary.at("findings")), Each(Not(testing::AnyOf("shared-link", HasSubstr("peer")))));
}

TEST_F(Peer, ARealCardsTwoApisAreFoundToShareItsLink) {
    scratch.write("h200.gpuwb", example_text("h200-peer"));
    const json findings = json::parse(gpuwb({"show", scratch / "h200.gpuwb", "--json"}).out).at("findings");
    EXPECT_THAT(ids_in(findings), testing::UnorderedElementsAre("shared-link", "no-peer"));
    EXPECT_THAT(findings.dump(), HasSubstr("are one card, with one link."));
}

} // namespace
} // namespace gpuwb::test
