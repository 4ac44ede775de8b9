#include "tests/support/system.hpp"
#include "ui/pages/application.hpp"

#include <QApplication>

int main(int argc, char** argv) {
    testing::InitGoogleMock(&argc, argv);
    // The user's own settings and kept runs are left alone.
    const gpuwb::test::Scratch home;
    qputenv("XDG_CONFIG_HOME", home.path().c_str());
    qputenv("XDG_DATA_HOME", home.path().c_str());
    qputenv("QT_QPA_PLATFORM", "offscreen");
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    const QApplication application(argc, argv);
    gpuwb::ui::set_up_application();
    return RUN_ALL_TESTS();
}
