#include "core/model/text.hpp"
#include "core/system/files.hpp"
#include "tests/support/system.hpp"

namespace gpuwb::test {
namespace {

namespace fs = std::filesystem;

TEST(InstallTree, RunsAfterBeingMovedAndNeedsOnlyTheCRuntimes) {
    const Scratch scratch;
    for (const char* component : {"Unspecified", "bundle"}) {
        const Outcome installed = run_program({GPUWB_CMAKE, "--install", program_folder().parent_path(),
                                               "--prefix", scratch / "first", "--component", component});
        ASSERT_EQ(installed.ending, "exit code 0") << installed.err;
    }
    fs::rename(scratch / "first", scratch / "moved");

    const Outcome ran = run_program(
        {scratch / "moved/bin/gpuwb", "run", "latency", "--set", "size=4", "-o", scratch / "run.gpuwb"});
    EXPECT_EQ(ran.ending, "exit code 0") << ran.err;
    EXPECT_FALSE(fs::exists(scratch / "moved/lib/gpuwb/gpuwb-faulty.so"));

    for (const auto& program : fs::directory_iterator(scratch / "moved/bin")) {
        for (const std::string& line : split(run_program({"ldd", program.path()}).out, '\n')) {
            if (line.find("=>") != std::string::npos && line.find(scratch / "moved") == std::string::npos) {
                EXPECT_THAT(line,
                            testing::ContainsRegex(R"(^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+)\.so)"))
                    << program.path();
            }
        }
    }
}

} // namespace
} // namespace gpuwb::test
