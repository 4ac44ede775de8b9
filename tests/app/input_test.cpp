#include "core/storage/session_file.hpp"
#include "tests/support/sessions.hpp"
#include "tests/support/system.hpp"

namespace gpuwb::test {
namespace {

using testing::HasSubstr;

Outcome in_german(const Scratch& scratch, std::vector<std::string> command) {
    command.insert(command.begin(),
                   {"env", "LOCPATH=" + (doubles_folder() / "locales").string(), "LC_ALL=de_DE.UTF-8",
                    "XDG_DATA_HOME=" + scratch / "data", "POCL_CACHE_DIR=" + scratch / "kernels"});
    return run_program(command);
}

TEST(Input, KernelsBuildAndFiguresReadTheSameUnderADecimalComma) {
    const Scratch scratch;
    ASSERT_EQ(in_german(scratch, {"locale", "decimal_point"}).out, ",\n");
    const std::string file = scratch / "größe 1.gpuwb";
    const Outcome ran =
        in_german(scratch, {gpuwb_program(), "run", "gemm", "-d", "opencl:0", "--set", "m=0.125k", "--set",
                            "layout=nn", "--set", "type=FP32", "--deadline", "280", "-o", file});
    ASSERT_EQ(ran.ending, "exit code 0") << ran.err;
    const Result result = load_session(file).results.at(0);
    EXPECT_EQ(result.status, Status::ok);
    EXPECT_EQ(amount(result.point.params, "m"), 128);
    EXPECT_EQ(in_german(scratch, {gpuwb_program(), "show", file}).out,
              run_program({"env", "LC_ALL=C", gpuwb_program(), "show", file}).out);
}

TEST(Input, NothingInASessionIsRun) {
    const Scratch scratch;
    const std::string command = "touch '" + scratch / "ran" + "'";
    Session run = three_points_on("cuda:0");
    add_host_samples(run, 3, {.cores = 2, .other_cores = 1.9, .run_queue_share = 0.5});
    run.request.via = command;
    run.title = run.host.name = "$(" + command + ")";
    Session watch = empty_session();
    watch.watch = {{"sh", "-c", command}, {0, 1}};
    for (const Session& session : {run, watch}) {
        save_session(session, scratch / "mail.gpuwb");
        EXPECT_THAT(run_program({gpuwb_program(), "show", scratch / "mail.gpuwb"}).out, HasSubstr("touch"));
        in_german(scratch, {gpuwb_program(), "rerun", scratch / "mail.gpuwb", "-o", scratch / "again.gpuwb"});
        EXPECT_FALSE(std::filesystem::exists(scratch / "ran"));
    }
}

TEST(Input, NoLibraryIsLoadedFromTheFolderOfADownload) {
    const Scratch scratch;
    scratch.write("libstdc++.so.6", "not a library");
    const Outcome ran = run_program({"env", "--chdir", scratch.path(), gpuwb_program(), "--version"});
    EXPECT_EQ(ran.ending, "exit code 0") << ran.err;
}

} // namespace
} // namespace gpuwb::test
