#include "ui/style/widgets.hpp"

#include <QDateTime>
#include <QGuiApplication>
#include <QLabel>
#include <QMenu>
#include <QPainter>
#include <QPushButton>
#include <QScrollBar>
#include <QTabBar>
#include <QTimer>
#include <QVBoxLayout>

namespace gpuwb::ui {
namespace {

/// A kernel's name can be wider than its column, so a long word may wrap after each underscore.
QString breakable(const QString& text) {
    QStringList words = text.split(' ');
    for (QString& word : words) {
        if (word.size() > 32 && !word.contains('/')) {
            word.replace('_', QString("_") + QChar(0x200b));
        }
    }
    return words.join(' ');
}

} // namespace

QString tool_tip(const QString& plain) {
    const bool is_long =
        std::ranges::any_of(plain.split('\n'), [](const QString& line) { return line.size() > 110; });
    return plain.isEmpty() ? plain
                           : "<p style='white-space:" + QString(is_long ? "pre-wrap" : "pre") + "'>" +
                                 plain.toHtmlEscaped() + "</p>";
}

QString button_text(const QString& plain) {
    return plain.simplified().replace("&", "&&");
}

QString local_time(const std::string& utc) {
    const QDateTime time = QDateTime::fromString(qt(utc), Qt::ISODate);
    return time.isValid() ? time.toLocalTime().toString("yyyy-MM-dd HH:mm") : qt(utc);
}

QLabel* make_label(const QString& text, const char* role) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(breakable(text));
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setProperty("role", role);
    if (const std::string_view name = role; name == "title" || name == "figure") {
        QFont font = label->font();
        font.setPointSizeF(font.pointSizeF() * (name == "title" ? 1.4 : 1.25));
        label->setFont(font);
    }
    return label;
}

QPushButton* make_button(const QString& text, const char* name, const char* role) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    button->setProperty("role", role);
    return button;
}

QPushButton* make_menu_button(const QString& text, const char* name) {
    QPushButton* button = make_button(text, name, "menu");
    button->setMenu(new QMenu(button));
    return button;
}

QTabBar* make_tabs(const char* name, const QString& accessible_name) {
    auto* tabs = new QTabBar;
    tabs->setObjectName(name);
    tabs->setAccessibleName(accessible_name);
    tabs->setDrawBase(false);
    tabs->setExpanding(false);
    return tabs;
}

QIcon dot_icon(const QColor& color) {
    QPixmap pixels(32, 32);
    pixels.fill(Qt::transparent);
    QPainter painter(&pixels);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    painter.drawEllipse(pixels.rect());
    painter.end();
    QIcon icon(pixels);
    icon.addPixmap(pixels, QIcon::Selected);
    return icon;
}

QFrame* make_card() {
    auto* card = new QFrame;
    card->setProperty("role", "card");
    return card;
}

QWidget* make_swatch(const QColor& color) {
    auto* swatch = new QLabel;
    swatch->setFixedSize(10, 10);
    swatch->setStyleSheet("border-radius: 5px; background: " + color.name());
    return swatch;
}

RebuiltColumn::RebuiltColumn() {
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
}

void RebuiltColumn::invalidate() {
    if (!isVisible()) {
        stale_ = true;
        return;
    }
    // A button replaced between press and release would lose the click.
    if (QGuiApplication::mouseButtons() != Qt::NoButton && underMouse()) {
        if (!std::exchange(stale_, true)) {
            QTimer::singleShot(100, this, [this] {
                stale_ = false;
                invalidate();
            });
        }
        return;
    }
    stale_ = false;
    const int scrolled = verticalScrollBar()->value();
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(0, 0, spacing / 2, 0);
    column->setSpacing(spacing);
    build(*column);
    column->addStretch(1);
    // One of the old content's buttons may be what called this.
    if (QWidget* old = takeWidget()) {
        old->deleteLater();
    }
    setWidget(content);
    verticalScrollBar()->setValue(scrolled);
}

void RebuiltColumn::showEvent(QShowEvent* event) {
    QScrollArea::showEvent(event);
    if (std::exchange(stale_, false)) {
        invalidate();
    }
}

} // namespace gpuwb::ui
