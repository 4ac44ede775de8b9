#include "tests/support/system.hpp"
#include "tests/ui/window_driver.hpp"
#include "ui/plots/chart_plot.hpp"

#include <QPlainTextEdit>

namespace gpuwb::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Window, AListIsOpenedOrPastedAndShownAsBars) {
    const Scratch scratch;
    scratch.write("model.csv", "m;n;k;name\n1.024;1;8;up\n");
    scratch.write("broken.csv", "m;n;k\n1;2;three\n");
    WindowDriver window;
    window.switch_off_devices([](const DeviceInfo& device) { return device.id != "opencl:0"; });
    window.go_to("GEMM");
    window.click("parameters");
    const auto settings = [&] { return window.workbench().setup().choices().settings.at("gemm"); };

    for (const char* file : {"model.csv", "broken.csv"}) {
        window.click("open-list");
        window.type_path(scratch / file);
    }
    window.wait_for_text("shape", "line 2, k");
    EXPECT_THAT(settings(), ElementsAre("shape=1024x1x8 name=up"));

    auto& text = window.find<QPlainTextEdit>("shape-text");
    text.setPlainText("m\tn\tk\n1\t2\n");
    EXPECT_THAT(window.text_in("gemm"), HasSubstr("line 2, k: the cell is empty"));
    text.setPlainText("Layer\tM\tN\tK\tCalls\n<b>q</b>\t64\t1\t64\t1,000\nhead\t32\t8\t16\t1\n");
    EXPECT_THAT(settings(), ElementsAre("shape=64x1x64 name=<b>q</b> calls=1000, 32x8x16 name=head"));
    window.click("none");
    window.click("run-test");
    window.wait_until_idle();
    EXPECT_THAT(window.text_in("gemm"), HasSubstr("the list takes"));
    EXPECT_THAT(window.find<ui::ChartPlot>("plot").chart().x.ticks,
                testing::UnorderedElementsAre(testing::Pair(testing::_, "<b>q</b> (64×1×64)"),
                                              testing::Pair(testing::_, "head (32×8×16)")));
    window.screenshot("list");
    window.go_to("Overview");
    window.wait_for_text("overview", "the list takes");
    EXPECT_EQ(window.find<ui::ChartPlot>("plot").chart().x.ticks.size(), 2);
    EXPECT_THAT(window.text_in("overview"), HasSubstr("Each bar is a product's time per call"));
    window.screenshot("list-overview");
}

} // namespace
} // namespace gpuwb::test
