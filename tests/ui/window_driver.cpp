#include "tests/ui/window_driver.hpp"

#include "ui/style/drawing_queue.hpp"

#include <QApplication>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QListWidget>
#include <QMenu>
#include <QMimeData>
#include <QPushButton>
#include <QTabBar>
#include <QTest>

namespace gpuwb::test {

WindowDriver::WindowDriver(Supervisor supervisor) : workbench_(std::move(supervisor)) {
    window_.setWindowState(Qt::WindowNoState);
    window_.resize(1280, 720);
    window_.show();
    wait_until([this] { return workbench_.setup().local().inventory.has_value(); });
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

void WindowDriver::choose_tab(int index, const QString& bar) const {
    auto& tabs = find<QTabBar>(bar);
    QTest::mouseClick(&tabs, Qt::LeftButton, {}, tabs.tabRect(index).center());
}

void WindowDriver::switch_off_devices(const std::function<bool(const DeviceInfo&)>& unwanted) const {
    for (const DeviceInfo& device : workbench_.setup().local().devices()) {
        if (unwanted(device)) {
            choose_entry("devices", QString::fromStdString(device.id + ": "));
        }
    }
}

void WindowDriver::choose_entry(const QString& button, const QString& words) const {
    choose_in(*find<QPushButton>(button).menu(), words);
}

void WindowDriver::choose_in(QMenu& menu, const QString& words) {
    wait_until([&] {
        Q_EMIT menu.aboutToShow();
        for (QAction* action : menu.actions()) {
            if (action->text().contains(words)) {
                action->trigger();
                return true;
            }
        }
        return false;
    });
}

void WindowDriver::trigger(const QString& name) const {
    auto* action = window_.findChild<QAction*>(name);
    if (action == nullptr || !action->isEnabled()) {
        throw std::runtime_error("no enabled action is named " + name.toStdString());
    }
    action->trigger();
}

bool WindowDriver::shows(const QString& name) const {
    return std::ranges::any_of(window_.findChildren<QWidget*>(name), &QWidget::isVisible);
}

void WindowDriver::drop(const std::vector<std::string>& paths) {
    QList<QUrl> urls;
    for (const std::string& path : paths) {
        urls << QUrl::fromLocalFile(QString::fromStdString(path));
    }
    QMimeData data;
    data.setUrls(urls);
    QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QCoreApplication::sendEvent(&window_, &enter);
    QDropEvent release({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QCoreApplication::sendEvent(&window_, &release);
    wait_until_idle();
}

void WindowDriver::choose_example(const QString& words) const {
    choose_in(*window_.findChild<QMenu*>("examples"), words);
    wait_until_idle();
}

void WindowDriver::press(Qt::Key key) const {
    QTest::keyClick(&find("presenter"), key);
}

void WindowDriver::show_demo() const {
    wait_until([this] { return shows("demo"); });
    click("demo");
    wait_for_text("compare", "H200");
    wait_until_idle();
}

void WindowDriver::start_short_run() const {
    go_to("Latency");
    if (!shows("size")) {
        click("parameters");
        click("warm");
    }
    type_into("size", "4k,64k");
    click("run-test");
}

void WindowDriver::pick_file(const QString& button, const std::string& path) const {
    click(button);
    type_path(path);
    wait_until_idle();
}

void WindowDriver::type_path(const std::string& path) const {
    auto& dialog = find<QFileDialog>();
    dialog.setOption(QFileDialog::DontConfirmOverwrite); // as if the user agreed
    auto* name = dialog.findChild<QLineEdit*>("fileNameEdit");
    dialog.findChild<QListView*>("listView")->clearSelection(); // as typing does
    name->setText(QString::fromStdString(path));
    QTest::keyClick(name, Qt::Key_Return);
    if (dialog.isVisible()) {
        throw std::runtime_error("the dialog did not take " + path);
    }
}

void WindowDriver::wait_until(const std::function<bool()>& holds) {
    // A real event loop, since QTest's own waiting would spin and be load on the host.
    const auto run_loop = [](int milliseconds) {
        QEventLoop loop;
        QTimer::singleShot(milliseconds, &loop, &QEventLoop::quit);
        loop.exec();
    };
    for (const Stopwatch waited; !holds(); run_loop(20)) {
        if (waited.seconds() > 280) {
            throw std::runtime_error("what the test waited for never happened");
        }
    }
    run_loop(80); // the pages follow on timers of their own, which are due before this one
    // A run keeps asking for more, so this waits only for as many pieces as a window has.
    for (int turn = 0; turn < 20 && ui::drawing_is_queued(); ++turn) {
        run_loop(10);
    }
}

void WindowDriver::wait_until_idle() const {
    wait_until([this] { return workbench_.idle(); });
}

void WindowDriver::wait_for_text(const QString& name, const std::string& words) const {
    wait_until([&] { return shows(name) && text_in(name).find(words) != std::string::npos; });
}

void WindowDriver::screenshot(const QString& name) {
    if (const QString folder = qEnvironmentVariable("GPUWB_SCREENSHOTS"); !folder.isEmpty()) {
        QTest::qWait(30); // for layouts to settle
        QWidget* front = QApplication::activeModalWidget();
        front = front != nullptr ? front : shows("presenter") ? &find("presenter") : &window_;
        front->grab().save(folder + "/" + name + ".png");
    }
}

} // namespace gpuwb::test
