#include "ui/pages/application.hpp"
#include "ui/pages/main_window.hpp"

#include <QApplication>
#include <QCommandLineParser>

#include <list>

namespace {

struct Window {
    gpuwb::ui::Workbench workbench;
    gpuwb::ui::MainWindow window{workbench};
};

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    gpuwb::ui::set_up_application();

    QCommandLineParser parser;
    parser.setApplicationDescription("GPU Workbench's window. gpuwb does the same in a terminal.");
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument("FILE", "Sessions to open, each in a window of its own.", "[FILE...]");
    if (!parser.parse(QApplication::arguments())) {
        qCritical("gpu-workbench: %s It takes --help, --version and session files.",
                  qUtf8Printable(parser.errorText()));
        return 2;
    }
    parser.process(application);

    std::list<Window> windows;
    for (const QString& file : parser.positionalArguments()) {
        windows.emplace_back().workbench.open(file);
    }
    if (windows.empty()) {
        windows.emplace_back();
    }
    for (Window& each : windows) {
        each.window.show();
    }
    return QApplication::exec();
}
