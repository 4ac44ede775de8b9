#include "core/model/events.hpp"
#include "core/storage/session_file.hpp"
#include "tests/support/sessions.hpp"
#include "tests/support/system.hpp"
#include "tests/ui/window_driver.hpp"
#include "ui/plots/chart_plot.hpp"

#include <QListWidget>

namespace gpuwb::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Uploads that end after 1, 2 and 3 s, the last at 50 GB/s, with readings all along.
Session three_uploads() {
    Session session = empty_session();
    add_result(session, upload("cuda:0", 1 * mib), 20e9);
    add_result(session, upload("cuda:0", 16 * mib), 40e9);
    add_result(session, upload("cuda:0", 512 * mib), 50e9);
    add_host_samples(session, 3, quiet_host());
    add_gpu_samples(session, 3, healthy_gpu());
    session.duration_s = 3;
    return session;
}

TEST(Presenter, ASlideHasAQuestionAPlotAndTheResultAndTheKeysTurnIt) {
    const Scratch scratch;
    save_session(three_uploads(), scratch / "a.gpuwb");
    WindowDriver window;
    EXPECT_FALSE(window.find("present").isEnabled());
    window.drop({scratch / "a.gpuwb"});
    window.click("present");
    EXPECT_TRUE(window.find("presenter").isFullScreen());
    EXPECT_THAT(window.text_in("presenter"), AllOf(HasSubstr("healthy?"), HasSubstr("UNKNOWN")));
    EXPECT_EQ(window.text_in("answer"), account_of(window.session(), diagnose(window.session())));

    window.press(Qt::Key_Right);
    window.press(Qt::Key_Right); // there is no third
    EXPECT_THAT(window.text_in("presenter"), Not(HasSubstr("UNKNOWN")));
    EXPECT_EQ(window.text_in("question"), "How fast does data reach the device?");
    EXPECT_THAT(window.text_in("answer"), AllOf(HasSubstr("Upload is 50.0 GB/s"), HasSubstr("512 MiB")));
    EXPECT_EQ(window.find<ui::ChartPlot>("slide-plot").chart().series.at(0).points.size(), 3);

    window.press(Qt::Key_Left);
    EXPECT_THAT(window.text_in("presenter"), HasSubstr("UNKNOWN"));
    window.press(Qt::Key_Escape);
    EXPECT_FALSE(window.shows("presenter"));
}

TEST(Replay, GivesEachPointAndReadingAtItsTime) {
    const Session whole = three_uploads();
    const ui::Replay replay(whole);
    Session shown = replay.beginning();
    EXPECT_EQ(shown.pending.size(), 3);
    replay.advance(shown, 2.1);
    EXPECT_EQ(shown.results.size(), 2);
    EXPECT_EQ(shown.pending.size(), 1);
    EXPECT_EQ(shown.telemetry.host.size(), 10);
    replay.advance(shown, 4);
    EXPECT_TRUE(shown == whole);
}

TEST(Replay, GivesAPointsFirstAttemptUntilItsSecondHasEnded) {
    Session whole = three_uploads();
    Result again = whole.results.at(0);
    measurement_of(whole, 0).method = "first attempt";
    ASSERT_TRUE(again.measurement);
    again.measurement->span = {3, 4};
    fold_into(whole, MeasuredAgain{again});
    const ui::Replay replay(whole);
    Session shown = replay.beginning();
    replay.advance(shown, 3.5);
    ASSERT_EQ(shown.results.size(), 3);
    EXPECT_EQ(measurement_of(shown, 0).method, "first attempt");
    replay.advance(shown, 4);
    EXPECT_TRUE(shown == whole);
}

TEST(Replay, IsMarkedAndLeavesNothingBehind) {
    const Scratch scratch;
    Session slow = three_uploads();
    slow.duration_s = 1000;
    save_session(slow, scratch / "a.gpuwb");
    WindowDriver window;
    window.drop({scratch / "a.gpuwb"});
    const Session opened = window.session();
    const std::size_t kept = list_history().size();

    window.click("replay");
    EXPECT_TRUE(window.session().results.empty());
    EXPECT_EQ(window.text_in("badge"), "Replay");
    EXPECT_THAT(window.window().windowTitle().toStdString(), testing::StartsWith("Replay: "));
    for (const char* button : {"save", "export", "run"}) {
        EXPECT_FALSE(window.find(button).isEnabled()) << button;
    }
    window.go_to("Overview");
    EXPECT_THAT(window.text_in("health"), AllOf(HasSubstr("MEASURING"), Not(HasSubstr("UNKNOWN"))));
    window.click("present");
    EXPECT_EQ(window.text_in("slide-badge"), "Replay");
    window.wait_for_text("answer", "GB/s");
    window.press(Qt::Key_Escape);

    window.click("stop");
    EXPECT_TRUE(window.session() == opened);
    EXPECT_FALSE(window.shows("badge"));
    EXPECT_EQ(list_history().size(), kept);
}

TEST(Deck, ThePresenterChoosesAndOrdersSlidesGivesATitleAndExportsThem) {
    const Scratch scratch;
    WindowDriver window;
    window.show_demo();
    window.trigger("choose-slides");
    auto& slides = window.find<QListWidget>("slide-list");
    const std::string opening = slides.item(0)->text().toStdString();
    const std::string second = slides.item(1)->text().toStdString();
    for (int row = 3; row < slides.count(); ++row) {
        slides.item(row)->setCheckState(Qt::Unchecked);
    }
    window.click("slide-down");
    window.type_into("deck-title", "<b>Our</b> next cards");
    window.screenshot("slides-dialog");
    window.click("export-slides");
    window.type_path(scratch / "deck.pdf");
    const std::string pages = run_program({"pdftotext", scratch / "deck.pdf", "-"}).out;
    EXPECT_THAT(pages, AllOf(HasSubstr("1/3"), HasSubstr("3/3")));
    EXPECT_THAT(pages, AllOf(testing::StartsWith("<b>Our</b> next cards"), HasSubstr(opening),
                             Not(HasSubstr("Esc"))));
    EXPECT_LT(pages.find(second), pages.find(opening));

    window.click("accept");
    EXPECT_EQ(window.text_in("slide-title"), "<b>Our</b> next cards");
    EXPECT_EQ(window.text_in("question"), second);
    window.press(Qt::Key_End);
    EXPECT_THAT(window.text_in("presenter"), HasSubstr("3 / 3"));
}

} // namespace
} // namespace gpuwb::test
