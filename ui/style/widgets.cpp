#include "ui/style/widgets.hpp"

#include "core/model/text.hpp"
#include "ui/style/drawing_queue.hpp"

#include <QCache>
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

/// Layouts ask a wrapped label for its size a dozen times, and Qt sets its text anew for each answer. During
/// a run that would be most of the window's work, so the answers are kept, for labels made later too.
class Label : public QLabel {
public:
    [[nodiscard]] QSize sizeHint() const override {
        return recall("usual", [this] { return QLabel::sizeHint(); });
    }
    [[nodiscard]] QSize minimumSizeHint() const override {
        return recall("least", [this] { return QLabel::minimumSizeHint(); });
    }
    [[nodiscard]] int heightForWidth(int width) const override {
        return recall(QString::number(width), [&] { return QSize(width, QLabel::heightForWidth(width)); })
            .height();
    }

private:
    // Text that can be selected costs several times as much to make and to draw.
    void enterEvent(QEnterEvent* event) override {
        setTextInteractionFlags(Qt::TextSelectableByMouse);
        QLabel::enterEvent(event);
    }

    QSize recall(const QString& question, const std::function<QSize()>& work_out) const {
        static QCache<QString, QSize> answers(4000);
        if (!wordWrap()) {
            return work_out();
        }
        ensurePolished();
        const QString key = QStringList{question, font().key(), QString::number(logicalDpiY()),
                                        QString::number(minimumHeight()), text()}
                                .join('\n');
        if (const QSize* known = answers.object(key)) {
            return *known;
        }
        const QSize size = work_out();
        answers.insert(key, new QSize(size));
        return size;
    }
};

} // namespace

QString qt(const std::string& text) {
    return QString::fromStdString(without_direction_controls(text));
}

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

QWidget* enlarged(QWidget* widget, double scale) {
    if (scale != 1) {
        QFont font = widget->font();
        font.setPointSizeF(font.pointSizeF() * scale);
        widget->setFont(font);
    }
    return widget;
}

QLabel* make_label(const QString& text, const char* role, double scale) {
    auto* label = new Label;
    label->setTextFormat(Qt::PlainText);
    label->setText(breakable(text));
    label->setWordWrap(true);
    label->setProperty("role", role);
    const std::string_view name = role;
    enlarged(label, scale * (name == "title" ? 1.4 : name == "figure" ? 1.25 : 1));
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

void set_tabs(QTabBar& bar, const QStringList& titles, int otherwise) {
    const QSignalBlocker not_the_users_choice(bar);
    const QVariant current = bar.tabData(bar.currentIndex());
    while (bar.count() > titles.size()) {
        bar.removeTab(bar.count() - 1);
    }
    for (int i = 0; i < titles.size(); ++i) {
        bar.setTabText(i < bar.count() ? i : bar.addTab({}), button_text(titles[i]));
        bar.setTabData(i, titles[i]);
    }
    const auto kept = static_cast<int>(titles.indexOf(current.toString()));
    bar.setCurrentIndex(kept >= 0 ? kept : otherwise);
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
    timer_.setSingleShot(true);
    connect(&timer_, &QTimer::timeout, this, [this] { queue_drawing(*this, [this] { rebuild(); }); });
}

void RebuiltColumn::invalidate() {
    invalidate_within(0);
}

void RebuiltColumn::invalidate_within(int milliseconds) {
    stale_ = true;
    if (!timer_.isActive() || timer_.remainingTime() > milliseconds) {
        timer_.start(milliseconds);
    }
}

void RebuiltColumn::rebuild() {
    if (!stale_ || !isVisible()) {
        return;
    }
    // A button replaced between press and release would lose the click.
    if (widget() != nullptr && QGuiApplication::mouseButtons() != Qt::NoButton && underMouse()) {
        timer_.start(100);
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
    rebuild();
}

} // namespace gpuwb::ui
