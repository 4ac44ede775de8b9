#include "ui/style/widgets.hpp"

#include <QGuiApplication>
#include <QLabel>
#include <QPushButton>
#include <QScrollBar>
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
    return plain.isEmpty() ? plain : "<p style='white-space:pre'>" + plain.toHtmlEscaped() + "</p>";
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
