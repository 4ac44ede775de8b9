#pragma once

#include "ui/models/comparer.hpp"
#include "ui/models/library.hpp"

#include <QMainWindow>

namespace gpuwb::ui {

class Body;

/// Lays the parts out, shows their messages, and takes dropped files.
class MainWindow : public QMainWindow {
public:
    /// The workbench outlives the window.
    explicit MainWindow(Workbench& workbench);
    MainWindow(const MainWindow&) = delete;
    MainWindow& operator=(const MainWindow&) = delete;
    ~MainWindow() override;

    /// One file is opened, and several are compared.
    void open(const QStringList& paths);

private:
    void show_title();

    bool event(QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

    Workbench* workbench_;
    Comparer comparer_;
    Library library_;
    Body* body_;
    bool closing_ = false; ///< As soon as the work under way has ended well.
};

} // namespace gpuwb::ui
