#include "core/system/files.hpp"
#include "tests/support/system.hpp"

#include <csignal>

#include <sys/resource.h>
#include <sys/stat.h>

namespace gpuwb::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::ptrdiff_t files_in(const Scratch& scratch) {
    return std::distance(fs::directory_iterator(scratch.path()), {});
}

TEST(Files, AFailedWriteLeavesTheEarlierFileAndNothingElse) {
    const Scratch scratch;
    scratch.write("kept", "earlier");
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit nearly_full{100, usual.rlim_max};
    std::ignore = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &nearly_full);
    const std::string message =
        message_of([&] { write_atomically(scratch / "kept", std::string(1000, 'x')); });
    setrlimit(RLIMIT_FSIZE, &usual);

    EXPECT_THAT(message, HasSubstr("cannot write " + scratch / "kept"));
    EXPECT_EQ(scratch.read("kept"), "earlier");
    EXPECT_EQ(files_in(scratch), 1);
}

TEST(Files, ReplacingFollowsALinkAndKeepsPermissions) {
    const Scratch scratch;
    const auto owner_only = fs::perms::owner_read | fs::perms::owner_write;
    scratch.write("real", "earlier");
    fs::permissions(scratch / "real", owner_only);
    fs::create_symlink("real", scratch / "link");
    write_atomically(scratch / "link", "later");
    EXPECT_EQ(scratch.read("real"), "later");
    EXPECT_TRUE(fs::is_symlink(scratch / "link"));
    EXPECT_EQ(fs::status(scratch / "real").permissions(), owner_only);
}

TEST(Files, APathIsCheckedWithoutBeingTouched) {
    const Scratch scratch;
    check_writable(scratch / "new");
    EXPECT_EQ(files_in(scratch), 0);
    ASSERT_EQ(mkfifo((scratch / "pipe").c_str(), 0600), 0);
    EXPECT_THAT(message_of([&] { check_writable(scratch / "pipe"); }), HasSubstr("not a regular file"));
    EXPECT_THAT(message_of([&] { check_writable(scratch / "no/such"); }),
                HasSubstr("its folder does not exist"));
    EXPECT_THAT(message_of([&] { check_writable(scratch.path()); }), HasSubstr("is a folder"));
}

TEST(Files, ReadingHasALimit) {
    const Scratch scratch;
    scratch.write("ten", "0123456789");
    EXPECT_EQ(read_file(scratch / "ten", 10), "0123456789");
    EXPECT_THAT(message_of([&] { read_file(scratch / "ten", 9); }),
                HasSubstr("larger than the limit of 9 B"));
    EXPECT_THAT(message_of([&] { read_file("/dev/zero", 1 << 20); }),
                HasSubstr("larger than the limit of 1 MiB"));
    EXPECT_THAT(message_of([&] { read_file(scratch.path(), 1 << 20); }), HasSubstr("Is a directory"));
}

} // namespace
} // namespace gpuwb::test
