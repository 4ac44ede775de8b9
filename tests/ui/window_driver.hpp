#pragma once

#include "ui/pages/main_window.hpp"

#include <stdexcept>

namespace gpuwb::test {

/// Works a real window with the mouse and the keyboard. Whatever cannot be found or done throws.
class WindowDriver {
public:
    /// Returns once the devices are listed.
    explicit WindowDriver(Supervisor supervisor = {});

    [[nodiscard]] const ui::Workbench& workbench() const { return workbench_; }
    [[nodiscard]] const Session& session() const { return workbench_.session(); }

    /// The visible widget of that type and name.
    template <class Widget = QWidget>
    [[nodiscard]] Widget& find(const QString& name = {}) const {
        for (QWidget* widget : window_.findChildren<QWidget*>(name)) {
            if (auto* wanted = dynamic_cast<Widget*>(widget); wanted != nullptr && widget->isVisible()) {
                return *wanted;
            }
        }
        throw std::runtime_error("no visible widget is named " + name.toStdString());
    }
    /// All the text of the labels in a widget.
    [[nodiscard]] std::string text_in(const QString& name) const;

    void click(const QString& name) const;
    void type_into(const QString& name, const QString& text) const;
    void go_to(const QString& page) const;
    void choose_tab(int index, const QString& bar = "views") const;
    void switch_off_devices(const std::function<bool(const DeviceInfo&)>& unwanted) const;
    /// Chooses the entry of a button's menu whose text has these words.
    void choose_entry(const QString& button, const QString& words) const;
    /// Triggers the menus' action of that name.
    void trigger(const QString& name) const;
    /// Clicks Open or Save, types the path into the dialog, and waits for the outcome.
    void pick_file(const QString& button, const std::string& path) const;
    /// Types the path into the file dialog that is open.
    void type_path(const std::string& path) const;
    void drop(const std::vector<std::string>& paths);
    /// Likewise in the File menu's examples, and waits until it is open.
    void choose_example(const QString& words) const;
    /// Presses a key on the slide that is presented.
    void press(Qt::Key key) const;
    /// Compares the H100 and H200 examples, from the welcome page.
    void show_demo() const;
    /// Measures two small points of `latency` on the chosen devices, and does not wait for them.
    void start_short_run() const;
    [[nodiscard]] const ui::MainWindow& window() const { return window_; }
    [[nodiscard]] bool shows(const QString& name) const;

    static void wait_until(const std::function<bool()>& holds);
    void wait_until_idle() const;
    void wait_for_text(const QString& name, const std::string& words) const;

    void resize(const QSize& size) { window_.resize(size); }
    /// Of the dialog or slide in front, or else the window. Saves NAME.png in the folder that
    /// GPUWB_SCREENSHOTS names, if it is set.
    void screenshot(const QString& name);

private:
    static void choose_in(QMenu& menu, const QString& words);

    ui::Workbench workbench_;
    ui::MainWindow window_{workbench_};
};

} // namespace gpuwb::test
