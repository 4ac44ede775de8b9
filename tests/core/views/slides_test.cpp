#include "core/views/slides.hpp"
#include "tests/support/sessions.hpp"

#include <gmock/gmock.h>

namespace gpuwb::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string answer(const Session& session, const std::string& view) {
    const Diagnosis diagnosis = diagnose(session);
    for (const Slide& slide : slides_of(session, diagnosis)) {
        if (slide.view->title == view) {
            return answer_of(session, diagnosis, slide);
        }
    }
    return "no such slide";
}

Point on_device(const std::string& direction, std::uint64_t size) {
    return {"bandwidth", "cuda:0", {{"direction", direction}, {"size", size}}};
}

TEST(Slides, AHeadlineAnswersItsViewEvenWhereTheCacheIsFaster) {
    Session session = empty_session();
    add_result(session, on_device("read", 16 * mib), 5e12);
    add_result(session, on_device("read", 1 * gib), 3e12);
    EXPECT_THAT(answer(session, "On device"), AllOf(HasSubstr("Device read is 3.00 TB/s"), HasSubstr("1 GiB"),
                                                    HasSubstr("comes from a cache")));
    EXPECT_EQ(answer(session, "Upload"), "no such slide");
}

TEST(Slides, AViewWithNoHeadlineGivesItsExtremes) {
    Session session = empty_session();
    add_result(session, on_device("copy", 4 * kib), 2e9);
    add_result(session, on_device("copy", 1 * gib), 3e12);
    EXPECT_THAT(answer(session, "On device"),
                testing::EndsWith("medians range from 2.00 GB/s (4 KiB) to 3.00 TB/s (1 GiB)."));
}

TEST(Slides, AViewThatOnlyRepeatsAnEarlierOneIsLeftOut) {
    Session session = empty_session();
    const auto add = [&](const char* keys) {
        for (const std::uint64_t groups : {kib, 4 * kib}) {
            const Params params{{"rows", mib}, {"groups", groups}, {"keys", keys}, {"strategy", "auto"}};
            add_result(session, {"aggregation", "cuda:0", params}, 1e9, "throughput", Unit::rows_per_second);
        }
    };
    add("uniform");
    EXPECT_EQ(answer(session, "Keys"), "no such slide");
    add("zipf");
    EXPECT_THAT(answer(session, "Keys"), HasSubstr("1.00 G rows/s"));
}

TEST(Slides, ADisturbanceIsSaid) {
    EXPECT_THAT(answer(full_session(), "Upload"), testing::EndsWith("; 1 point here was disturbed."));
}

TEST(Slides, AComparisonHasTheViewsThatTwoSidesShare) {
    Session slow = empty_session();
    add_result(slow, upload("cuda:0", 1 * gib), 25e9);
    Session fast = empty_session();
    add_result(fast, upload("cuda:0", 1 * gib), 50e9);
    add_result(fast, on_device("read", 1 * gib), 3e12);
    const Comparison comparison = compare(
        sides_of({{std::make_shared<Session>(slow), "slow"}, {std::make_shared<Session>(fast), "fast"}}));
    ASSERT_EQ(slides_of(comparison).size(), 1);
    EXPECT_THAT(answer_of(comparison, slides_of(comparison).front()), HasSubstr("Upload is 2.00× faster"));
    EXPECT_EQ(slides_of(comparison, 1).size(), 2);
}

} // namespace
} // namespace gpuwb::test
