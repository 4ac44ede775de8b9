#include "tests/ui/window_driver.hpp"

#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QPushButton>
#include <QTabBar>
#include <QTest>

namespace gpuwb::test {

WindowDriver::WindowDriver(Supervisor supervisor) : workbench_(std::move(supervisor)) {
    window_.resize(1280, 720);
    window_.show();
    wait_until([this] { return workbench_.inventory().has_value(); });
}

std::string WindowDriver::text_in(const QString& name) const {
    QWidget& parent = find(name);
    QString text = parent.property("text").toString();
    for (const QLabel* label : parent.findChildren<QLabel*>()) {
        text += label->isVisible() ? label->text() + "\n" : "";
    }
    return text.toStdString();
}

void WindowDriver::click(const QString& name) const {
    QWidget& button = find(name);
    if (!button.isEnabled()) {
        throw std::runtime_error(name.toStdString() + " is disabled");
    }
    QTest::mouseClick(&button, Qt::LeftButton, {}, {8, button.height() / 2});
}

void WindowDriver::type_into(const QString& name, const QString& text) const {
    auto& edit = find<QLineEdit>(name);
    edit.clear();
    QTest::keyClicks(&edit, text);
}

void WindowDriver::go_to(const QString& page) const {
    const auto& list = find<QListWidget>("navigation");
    QTest::mouseClick(list.viewport(), Qt::LeftButton, {},
                      list.visualItemRect(list.findItems(page, Qt::MatchExactly).value(0)).center());
}

void WindowDriver::choose_tab(int index) const {
    auto& tabs = find<QTabBar>();
    QTest::mouseClick(&tabs, Qt::LeftButton, {}, tabs.tabRect(index).center());
}

void WindowDriver::switch_off_devices(const std::function<bool(const DeviceInfo&)>& unwanted) const {
    const QList<QAction*> actions = find<QPushButton>("devices").menu()->actions();
    const Inventory inventory = workbench_.inventory().value_or(Inventory{});
    for (int i = 0; i < actions.size(); ++i) {
        if (unwanted(inventory.devices.at(i))) {
            actions[i]->trigger();
        }
    }
}

void WindowDriver::pick_file(const QString& button, const std::string& path) const {
    click(button);
    const auto& dialog = find<QFileDialog>();
    auto* name = dialog.findChild<QLineEdit*>("fileNameEdit");
    name->setText(QString::fromStdString(path));
    QTest::keyClick(name, Qt::Key_Return);
    if (dialog.isVisible()) {
        throw std::runtime_error("the dialog did not take " + path);
    }
    wait_until_idle();
}

void WindowDriver::wait_until(const std::function<bool()>& holds) {
    // A real event loop, since QTest's own waiting would spin and be load on the host.
    for (const Stopwatch waited; !holds();) {
        if (waited.seconds() > 280) {
            throw std::runtime_error("what the test waited for never happened");
        }
        QEventLoop loop;
        QTimer::singleShot(20, &loop, &QEventLoop::quit);
        loop.exec();
    }
}

void WindowDriver::wait_until_idle() const {
    wait_until([this] { return workbench_.idle(); });
}

void WindowDriver::screenshot(const QString& name) {
    if (const QString folder = qEnvironmentVariable("GPUWB_SCREENSHOTS"); !folder.isEmpty()) {
        QTest::qWait(30); // for layouts to settle
        window_.grab().save(folder + "/" + name + ".png");
    }
}

} // namespace gpuwb::test
