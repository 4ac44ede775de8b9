#include "core/fleet/host_list.hpp"
#include "tests/support/system.hpp"

namespace gpuwb::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string refusal_of(const std::string& list) {
    return message_of([&] { hosts_in(list); });
}

TEST(HostList, HasEachHostOnceAndInOrder) {
    EXPECT_THAT(hosts_in("b, ada@a;c\tB ssh://[::1]:2222"),
                ElementsAre("b", "ada@a", "c", "ssh://[::1]:2222"));
}

TEST(HostList, ExpandsRangesAsSlurmDoes) {
    EXPECT_THAT(hosts_in("gpu[08-10,3],r[1-2]n[1,2]"),
                ElementsAre("gpu08", "gpu09", "gpu10", "gpu3", "r1n1", "r1n2", "r2n1", "r2n2"));
}

TEST(HostList, RefusesBadRangesAndHugeOnes) {
    for (const char* list : {"gpu[4-1]", "gpu[01:04]", "gpu[]", "gpu[1-2-3]"}) {
        EXPECT_THAT(refusal_of(list), HasSubstr("has no range of rising numbers")) << list;
    }
    EXPECT_THAT(refusal_of("gpu[1-4"), HasSubstr("is not a host or a range"));
    EXPECT_THAT(refusal_of("a[0-4294967295]"), HasSubstr("more than 10000 hosts"));
    EXPECT_THAT(refusal_of("a[1-999]b[1-999]"), HasSubstr("more than 10000 hosts"));
}

TEST(HostList, RefusesWordsThatNameNoHost) {
    for (const std::string word : {"-v", "4", "**gpu02**", "gpu–02"}) {
        EXPECT_THAT(refusal_of("gpu01 " + word), HasSubstr("'" + word + "' is not a host"));
    }
}

class HostsFile : public testing::Test {
protected:
    [[nodiscard]] std::vector<std::string> hosts(const std::string& text) const {
        scratch.write("hosts", text);
        return hosts_in_file(scratch / "hosts");
    }

    [[nodiscard]] std::string refusal(const std::string& text) const {
        return message_of([&] { std::ignore = hosts(text); });
    }

    Scratch scratch;
};

TEST_F(HostsFile, IsReadAsPeopleSaveIt) {
    for (const char* text : {"a\nb", "\ufeffa\r\nb\r\n", "a\rb\r", "# rack 1\n\n  a  # new\n\t\nb\nA\n",
                             "a slots=4\nb slots=4\n", "[gpus]\na ansible_user=ada\nb\n",
                             "\"a\",\n\"b\",\n,\n", "a\xc2\xa0\nb\xe2\x80\x8b\n", "# all\na,b\n"}) {
        EXPECT_THAT(hosts(text), ElementsAre("a", "b")) << text;
    }
}

TEST_F(HostsFile, InUtf16MayHaveAnyComment) {
    std::string little;
    std::string big;
    for (const char16_t unit : std::u16string_view(u"\ufeff# 上海 rack\r\na\r\nb\r\n")) { // 上 is U+4E0A
        little += {static_cast<char>(unit & 0xff), static_cast<char>(unit >> 8)};
        big += {static_cast<char>(unit >> 8), static_cast<char>(unit & 0xff)};
    }
    EXPECT_THAT(hosts(little), ElementsAre("a", "b"));
    EXPECT_THAT(hosts(big), ElementsAre("a", "b"));
}

TEST_F(HostsFile, ATitleOrASecondColumnIsNotTakenForHosts) {
    EXPECT_THAT(refusal("Our nodes\na\nb\n"), HasSubstr("line 1: 'Our' and 'nodes' may not both be hosts"));
    EXPECT_THAT(refusal("a,\r\nb,checked\r\n"), HasSubstr("line 2: 'b' and 'checked' may not both be hosts"));
}

TEST_F(HostsFile, ARefusalNamesTheFileAndTheLine) {
    EXPECT_THAT(refusal("a\r\n\r\n-b\r\n"), HasSubstr(scratch / "hosts, line 3: '-b' is not a host"));
    EXPECT_EQ(refusal("# none yet\n"), scratch / "hosts names no host");
}

} // namespace
} // namespace gpuwb::test
