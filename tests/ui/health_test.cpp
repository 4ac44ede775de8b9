// The health check, and the verdict on the overview.

#include "core/experiments/plan.hpp"
#include "core/storage/session_file.hpp"
#include "tests/support/recordings.hpp"
#include "tests/support/system.hpp"
#include "tests/ui/window_driver.hpp"
#include "ui/style/scheme.hpp"

#include <QLabel>
#include <QScrollArea>
#include <QScrollBar>

namespace gpuwb::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Of the banner's background, near its left edge.
QColor banner_color(const WindowDriver& window) {
    QWidget& banner = window.find("health");
    return banner.grab().toImage().pixelColor(6, banner.height() / 2);
}

class SoundAndSick : public testing::Test {
protected:
    SoundAndSick() {
        save_session(recorded_h100(), scratch / "sound.gpuwb");
        save_session(with_slow_memory(recorded_h100()), scratch / "sick.gpuwb");
    }

    Scratch scratch;
    WindowDriver window;
};

TEST_F(SoundAndSick, DifferInWordAndColourInLightAndDark) {
    for (const ui::Scheme scheme : {ui::Scheme::light, ui::Scheme::dark}) {
        ui::choose_scheme(scheme);
        window.drop({scratch / "sound.gpuwb"});
        EXPECT_THAT(window.text_in("health"), HasSubstr("HEALTHY"));
        EXPECT_GT(banner_color(window).green(), banner_color(window).red());
        EXPECT_FALSE(window.shows("bad-tile"));

        window.drop({scratch / "sick.gpuwb"});
        EXPECT_THAT(window.text_in("health"),
                    AllOf(HasSubstr("FAULTY"), HasSubstr("Device read"), HasSubstr("That costs up to"),
                          HasSubstr("What to do: ")));
        EXPECT_GT(banner_color(window).red(), 3 * banner_color(window).green());
        EXPECT_THAT(window.text_in("bad-tile"),
                    AllOf(HasSubstr("Device read"), HasSubstr("Out of range"), HasSubstr("1.84 TB/s or more"),
                          HasSubstr("3.35 TB/s")));
        EXPECT_EQ(window.find<QScrollArea>("overview").horizontalScrollBar()->maximum(), 0);
    }
    ui::choose_scheme(ui::Scheme::system);
}

TEST_F(SoundAndSick, TheFaultLeadsTheFindingsAndPassedChecksAreFolded) {
    window.drop({scratch / "sick.gpuwb"});
    EXPECT_THAT(window.text_in("findings"),
                AllOf(testing::StartsWith("Findings\nFault: below-expected"), Not(HasSubstr("Passed"))));
    window.click("passed-checks");
    window.wait_for_text("findings", "Passed");
    EXPECT_THAT(window.text_in("findings"), HasSubstr(window.workbench().diagnosis().passed.at(0).id));
}

TEST_F(SoundAndSick, TheirComparisonAndItsFirstSlidesGiveBothVerdicts) {
    window.drop({scratch / "sound.gpuwb", scratch / "sick.gpuwb"});
    window.wait_for_text("compare", "FAULTY");
    window.click("present");
    EXPECT_THAT(window.text_in("answer"), HasSubstr("H100 CUDA (sick) is faulty"));
    window.press(Qt::Key_Right);
    EXPECT_THAT(window.text_in("presenter"),
                AllOf(HasSubstr("FAULTY\nH100 CUDA (sick)"), HasSubstr("HEALTHY\nH100 CUDA (sound)")));
}

TEST(Check, IsTheAccentedButtonAndGivesNoVerdictUntilItHasEnded) {
    WindowDriver window;
    EXPECT_EQ(window.find("check").property("role"), "primary");
    EXPECT_NE(window.find("run").property("role"), "primary");
    window.click("check-all");
    WindowDriver::wait_until([&] {
        EXPECT_TRUE(!window.workbench().unfinished() || !window.shows("health") ||
                    window.text_in("health").starts_with("MEASURING"));
        return window.workbench().idle();
    });
    const Session& session = window.session();
    EXPECT_EQ(command_line(session.request), "gpuwb check");
    EXPECT_EQ(session.results.size(), make_plan({.check = true}, {session.devices}).size());
    EXPECT_THAT(window.text_in("health"), HasSubstr(diagnose(session).health.at(0).reason));

    window.go_to("Bandwidth");
    EXPECT_THAT(window.text_in("bandwidth"), HasSubstr("Press Run this test for the rest"));
}

TEST(Check, ASoakHasTheChosenLengthAndOneThatIsStoppedIsNotCalledHealthy) {
    WindowDriver window;
    window.choose_entry("start-soak", "15 minutes");
    WindowDriver::wait_until([&] { return window.session().count(Status::ok) > 0; });
    EXPECT_EQ(command_line(window.session().request), "gpuwb check --minutes 15");
    window.click("stop");
    window.wait_until_idle();
    EXPECT_THAT(window.text_in("health"), HasSubstr("UNKNOWN"));
}

TEST(Check, TakesNoPresetOrSettingAndOnlyChosenDevices) {
    ui::Setup setup({});
    WindowDriver::wait_until([&] { return setup.local().inventory.has_value(); });
    ui::Choices choices{.preset = Preset::thorough, .settings = {{"latency", {"size=nonsense"}}}};
    setup.choose(choices);
    EXPECT_EQ(command_line(setup.planned_check().plans.at(0).request), "gpuwb check");
    for (const DeviceInfo& device : setup.local().devices()) {
        choices.devices_off.insert({"", device.id});
    }
    setup.choose(choices);
    EXPECT_EQ(setup.planned_check().obstacle, "Choose at least one device.");
}

} // namespace
} // namespace gpuwb::test
