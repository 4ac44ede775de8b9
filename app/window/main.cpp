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

bool has_display(std::span<char*> arguments) {
    const auto is_set = [](const char* name) { return !qEnvironmentVariableIsEmpty(name); };
    return is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") || is_set("QT_QPA_PLATFORM") ||
           std::ranges::any_of(arguments, [](std::string_view word) { return word.ends_with("-platform"); });
}

} // namespace

int main(int argc, char** argv) {
    // With no display Qt would abort, even for --help.
    const bool can_show = has_display({argv, static_cast<std::size_t>(argc)});
    if (!can_show) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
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
    if (!can_show) {
        qCritical("gpu-workbench: there is no display; gpuwb run and gpuwb show work in a terminal");
        return 2;
    }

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
