// The Fleet page, and what History does with many runs.
#include "core/storage/session_file.hpp"
#include "tests/support/system.hpp"
#include "tests/ui/window_driver.hpp"
#include "ui/models/examples.hpp"
#include "ui/plots/chart_plot.hpp"

#include <QPushButton>
#include <QTableView>

namespace gpuwb::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

/// One of the constructed fleet's, in which node07 has slow uploads.
Session example_node(int number) {
    return ui::read_session(QString(":/examples/fleet/node%1.gpuwb").arg(number, 2, 10, QChar('0')));
}

std::string row_of(const QTableView& table, int row) {
    QString text;
    for (int column = 0; column < table.model()->columnCount(); ++column) {
        text += table.model()->index(row, column).data().toString() + " ";
    }
    return text.toStdString();
}

TEST(FleetPage, OneSlowNodeAmongTwelveOrTwoHundredIsTheFirstThingSeen) {
    std::vector<Session> sound{example_node(1), example_node(2), example_node(3), example_node(4),
                               example_node(5)};
    Session slow = example_node(7);
    for (const int nodes : {12, 200}) {
        const Scratch scratch;
        const std::string slow_name = "gpu" + std::to_string(nodes - 3);
        for (int node = 1; node <= nodes; ++node) {
            Session& session = node == nodes - 3 ? slow : sound.at(node % sound.size());
            session.host.name = "gpu" + std::to_string(node);
            save_session(session, scratch / (session.host.name + ".gpuwb"));
        }
        WindowDriver window;
        window.drop({scratch.path().string()});
        window.wait_for_text("fleet-verdict", "odd");
        EXPECT_THAT(window.text_in("fleet-verdict"),
                    AllOf(StartsWith(slow_name), HasSubstr("is the odd one")));
        const auto& table = window.find<QTableView>();
        EXPECT_EQ(table.model()->rowCount(), nodes);
        EXPECT_THAT(row_of(table, 0), HasSubstr(slow_name));
        window.screenshot(QString("fleet-of-%1").arg(nodes));
    }
}

TEST(FleetPage, TheFileMenusExampleSaysThatItIsConstructed) {
    WindowDriver window;
    window.choose_example("A fleet");
    window.wait_for_text("fleet-verdict", "node07");
    EXPECT_THAT(window.text_in("fleet"), HasSubstr("constructed"));
}

TEST(FleetPage, AComparisonOfAFewNamesTheOddOneToo) {
    const Scratch scratch;
    std::vector<std::string> files;
    for (const int node : {7, 1, 2, 3, 4}) {
        files.push_back(scratch / (std::to_string(node) + ".gpuwb"));
        save_session(example_node(node), files.back());
    }
    WindowDriver window;
    window.drop(files);
    window.wait_for_text("compare", "What differs");
    EXPECT_THAT(window.text_in("compare"), testing::ContainsRegex("node07[^\n]* is the odd one"));
    window.screenshot("compare-five");
}

TEST(History, FiltersNamesAndDeletesRuns) {
    Session session = example_node(1);
    session.host.name = "filter-me";
    const std::string file = keep_in_history(session).file;
    const std::string other = keep_in_history(example_node(2)).file;
    WindowDriver window;
    window.go_to("History");
    auto& table = window.find<QTableView>();
    WindowDriver::wait_until([&] { return table.model()->rowCount() >= 2; });
    window.type_into("history-filter", "FILTER-me h200");
    ASSERT_EQ(table.model()->rowCount(), 1);
    EXPECT_THAT(window.text_in("history-size"), AllOf(StartsWith("1 of "), HasSubstr("iB")));

    table.selectRow(0);
    window.click("rename-run");
    window.type_into("title", "After the new riser");
    window.click("accept");
    WindowDriver::wait_until(
        [&] { return row_of(table, 0).find("After the new riser") != std::string::npos; });
    EXPECT_EQ(load_session(file).title, "After the new riser");
    window.screenshot("history-filtered");

    table.selectRow(0);
    window.click("delete-runs");
    EXPECT_FALSE(window.find<QPushButton>("accept").isDefault());
    EXPECT_TRUE(std::filesystem::exists(file)); // until that is confirmed
    window.click("accept");
    WindowDriver::wait_until([&] { return table.model()->rowCount() == 0; });
    EXPECT_FALSE(std::filesystem::exists(file));
    EXPECT_TRUE(std::filesystem::remove(other));
}

TEST(History, PlotsEachRunOfACardAndSaysWhenItGotWorse) {
    WindowDriver window;
    window.go_to("History");
    window.choose_tab(1, "history-views");
    window.click("trend-example");
    window.wait_for_text("trend-verdict", "It has got worse");
    EXPECT_EQ(window.find<ui::ChartPlot>("plot").chart().series.at(0).points.size(), 8);
    EXPECT_THAT(window.text_in("trends"), HasSubstr("575.57.08"));
}

} // namespace
} // namespace gpuwb::test
