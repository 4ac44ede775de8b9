#include "ui/style/scheme.hpp"

#include <QApplication>
#include <QPalette>
#include <QSettings>

namespace gpuwb::ui {
namespace {

QPalette palette_of(const QColor& window, const QColor& base, const QColor& text) {
    QPalette palette(window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, QColor(0x8b8b8b));
    }
    palette.setColor(QPalette::Base, base);
    palette.setColor(QPalette::AlternateBase, base.lightness() > 128 ? base.darker(104) : base.lighter(120));
    palette.setColor(QPalette::PlaceholderText, QColor(0x8b8b8b));
    palette.setColor(QPalette::Highlight, QColor(0x1f6feb));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    return palette;
}

} // namespace

Scheme saved_scheme() {
    const QString name = QSettings().value("scheme").toString();
    return name == "light" ? Scheme::light : name == "dark" ? Scheme::dark : Scheme::system;
}

void choose_scheme(Scheme scheme) {
    QSettings().setValue("scheme", scheme == Scheme::light  ? "light"
                                   : scheme == Scheme::dark ? "dark"
                                                            : "system");
    QPalette system;
    system.setResolveMask(0); // it overrides nothing
    QApplication::setPalette(scheme == Scheme::light  ? palette_of(0xefefef, Qt::white, Qt::black)
                             : scheme == Scheme::dark ? palette_of(0x303236, 0x1e1f22, 0xe8e8e8)
                                                      : system);
}

} // namespace gpuwb::ui
