#include "ui/pages/application.hpp"

#include "core/model/session.hpp"
#include "ui/style/widgets.hpp"

#include <QApplication>
#include <QDir>
#include <QFontDatabase>
#include <QFontMetrics>

namespace gpuwb::ui {

void set_up_application() {
    QApplication::setOrganizationName("gpu-workbench");
    QApplication::setApplicationName("gpu-workbench");
    QApplication::setApplicationVersion(qt(product_version()));

    // Qt lists generic families even then, so the test is whether a letter can be drawn.
    if (!QFontMetrics(QApplication::font()).inFont('a')) {
        const QDir bundled(QApplication::applicationDirPath() + "/../share/gpu-workbench/fonts");
        for (const QFileInfo& file : bundled.entryInfoList(QDir::Files)) {
            const QStringList families =
                QFontDatabase::applicationFontFamilies(QFontDatabase::addApplicationFont(file.filePath()));
            if (!families.isEmpty()) {
                QApplication::setFont(QFont(families.front(), 9));
            }
        }
    }
}

} // namespace gpuwb::ui
