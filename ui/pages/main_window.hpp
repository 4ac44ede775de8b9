#pragma once

#include "ui/models/workbench.hpp"

#include <QMainWindow>

class QListWidget;
class QStackedWidget;

namespace gpuwb::ui {

class Banner;
class RunBar;

/// Lays the parts out and holds the menus. It has one page for each experiment in the catalogue.
class MainWindow : public QMainWindow {
public:
    /// The workbench outlives the window.
    explicit MainWindow(Workbench& workbench);

private:
    QWidget* make_body();
    void make_menus(RunBar& bar);
    void follow_run();
    void show_result(std::size_t result);
    void show_state();
    void choose_file(bool to_save);

    bool event(QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

    Workbench* workbench_;
    Banner* banner_;
    QListWidget* navigation_;
    QStackedWidget* pages_;
    bool following_ = false; ///< A run turns the pages until the user turns one.
};

} // namespace gpuwb::ui
