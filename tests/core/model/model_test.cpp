#include "core/model/events.hpp"
#include "core/model/text.hpp"
#include "tests/support/sessions.hpp"
#include "tests/support/system.hpp"

namespace gpuwb::test {
namespace {

using testing::HasSubstr;

TEST(Units, ReadsAmountsAsPeopleTypeThem) {
    const std::map<std::string, std::uint64_t> amounts{
        {"4096", 4096},          {"64KiB", 65536},      {"64k", 65536},    {" 64 kib ", 65536},
        {"1GB", 1000000000},     {"1.1GB", 1100000000}, {"2^28", 1 << 28}, {"1e6", 1000000},
        {"1.5GiB", 3 * gib / 2}, {"2^33", 8 * gib},     {"12 B", 12}};
    for (const auto& [text, value] : amounts) {
        EXPECT_EQ(parse_amount(text), value) << text;
    }
}

TEST(Units, RefusesWhatIsNoAmount) {
    for (const char* text : {"", "abc", "-1", "1,5", "4 XB", "2^", "inf", "nan", "0x10", "1e999"}) {
        EXPECT_THAT(message_of([&] { parse_amount(text); }), HasSubstr("write it like")) << text;
    }
    EXPECT_THAT(message_of([] { parse_amount("1.5"); }), HasSubstr("not a whole number"));
    EXPECT_THAT(message_of([] { parse_amount("2^64"); }), HasSubstr("too large"));
    EXPECT_THAT(message_of([] { parse_amount("9^9999"); }), HasSubstr("too large"));
}

TEST(Units, ExactFormsReadBack) {
    EXPECT_EQ(format_exact(512 * mib, Unit::bytes), "512 MiB");
    EXPECT_EQ(format_exact(40000000, Unit::bytes), "40 MB");
    EXPECT_EQ(format_exact(1 << 24, Unit::count), "2^24");
    for (const std::uint64_t value :
         std::to_array<std::uint64_t>({0, 1, 1000, 1024, 4099, 1024000, 3 * gib + 1, 1024 * gib})) {
        EXPECT_EQ(parse_amount(format_exact(value, Unit::bytes)), value);
        EXPECT_EQ(parse_amount(format_exact(value, Unit::count)), value);
    }
}

TEST(Units, FormatsThreeDigitsWithAPrefix) {
    EXPECT_EQ(format_quantity(10.24e-6, Unit::seconds), "10.2 µs");
    EXPECT_EQ(format_quantity(999.7e-6, Unit::seconds), "1.00 ms");
    EXPECT_EQ(format_quantity(3091e9, Unit::bytes_per_second), "3.09 TB/s");
    EXPECT_EQ(format_quantity(273e9, Unit::rows_per_second), "273 G rows/s");
    EXPECT_EQ(format_tick(1e6, Unit::flop_per_second), "1 MFLOP/s");
    EXPECT_EQ(format_tick(0.25, Unit::share), "25%");
    EXPECT_EQ(format_clock(67.4), "1:07");
}

TEST(Text, CannotSteerATerminal) {
    EXPECT_EQ(printable("a\x1b[2Jb\r\n\xc2\x9b"
                        "µ"),
              "a [2Jb   µ");
}

TEST(Cards, OneCardThroughTwoApisIsOneCard) {
    const auto devices = example_inventory().devices;
    EXPECT_EQ(devices[1].card, "cuda:0");
    EXPECT_EQ(devices[1].memory_limit_bytes_per_second, 3352e9);
    EXPECT_EQ(devices[2].card, "opencl:1");
    EXPECT_THAT(describe(devices[1]), HasSubstr("the same card as cuda:0"));
    EXPECT_EQ(short_label(devices[0], devices), "H100 CUDA");
    EXPECT_EQ(short_label(devices[2], devices), "CPU OpenCL");
}

TEST(Cards, AreMatchedByIdentityNotByNameOrOrder) {
    std::vector<DeviceInfo> devices{
        {.id = "cuda:0", .name = "A", .api = "CUDA", .uuid = "1", .pci_address = "x"},
        {.id = "cuda:1", .name = "A", .api = "CUDA", .uuid = "2", .pci_address = "y"},
        {.id = "cuda:2", .name = "A", .api = "CUDA", .uuid = "3", .pci_address = "x"},
        {.id = "opencl:0", .name = "A", .pci_address = "y"},
        {.id = "opencl:1", .name = "A"},
        {.id = "opencl:2", .name = "A"}};
    identify_cards(devices);
    EXPECT_EQ(devices[2].card, "cuda:2"); // a partition: the address is shared, the UUID is not
    EXPECT_EQ(devices[3].card, "cuda:1");
    EXPECT_EQ(devices[5].card, "opencl:2");
    EXPECT_EQ(short_label(devices[1], devices), "A cuda:1");
}

TEST(Events, ARunThatEndsEarlyCancelsWhatIsLeft) {
    Session session = full_session();
    fold_into(session,
              RunStarted{"now", {}, example_inventory(), {upload("cuda:0", 1), upload("cuda:0", 2)}});
    fold_into(session, Result{upload("cuda:0", 1), Status::crashed, "why"});
    EXPECT_EQ(session.pending.size(), 1);
    fold_into(session, RunEnded{3});

    ASSERT_EQ(session.results.size(), 2);
    EXPECT_EQ(session.results[1].point, upload("cuda:0", 2));
    EXPECT_EQ(session.results[1].status, Status::cancelled);
    EXPECT_EQ(session.failures(), 1);
    EXPECT_EQ(session.duration_s, 3);
    EXPECT_TRUE(session.pending.empty());
    EXPECT_TRUE(session.telemetry.gpu.empty());
}

} // namespace
} // namespace gpuwb::test
