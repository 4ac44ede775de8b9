#pragma once

#include <QScrollArea>
#include <QTimer>

#include <string>

class QFrame;
class QLabel;
class QPushButton;
class QTabBar;
class QVBoxLayout;

// Small building blocks. The widgets made here belong to the layout that they are added to.
namespace gpuwb::ui {

constexpr int spacing = 8;

/// For display: it drops direction controls, so a path that is to be opened must not pass through it.
QString qt(const std::string& text);

inline QString capitalised(const QString& text) {
    return text.left(1).toUpper() + text.mid(1);
}

/// At most that many letters, the last of them an ellipsis if some were cut.
inline QString shortened(const QString& text, int most) {
    return text.size() <= most ? text : text.left(most - 1) + "…";
}

/// Escapes text for a tool tip, which Qt would otherwise read as markup.
QString tool_tip(const QString& plain);

/// Escapes text for a button, a tab or a menu, which would otherwise take & for a shortcut's mark.
QString button_text(const QString& plain);

/// "2026-12-25 13:00" in the user's time zone, from a session's `started`.
QString local_time(const std::string& utc);

/// Multiplies the size of the widget's text, and gives the widget back.
QWidget* enlarged(QWidget* widget, double scale);

/// Wrapped, selectable and never read as markup. `role` is one from Theme::style_sheet, and `scale`
/// multiplies the size of its text.
QLabel* make_label(const QString& text, const char* role = "", double scale = 1);
/// `name` is the object's name, by which tests and scripts find it.
QPushButton* make_button(const QString& text, const char* name, const char* role = "");
/// A button that opens a menu of its own.
QPushButton* make_menu_button(const QString& text, const char* name);
QTabBar* make_tabs(const char* name, const QString& accessible_name);
/// Keeps the user's tab if it is still there, and else turns to `otherwise`.
void set_tabs(QTabBar& bar, const QStringList& titles, int otherwise = 0);
QFrame* make_card();
QIcon dot_icon(const QColor& color);
QWidget* make_swatch(const QColor& color);

/// A scrolling column that is made anew when its content changes, and only while it can be seen.
class RebuiltColumn : public QScrollArea {
public:
    RebuiltColumn();

    /// The changes of one turn of the event loop cost one rebuild.
    void invalidate();
    void invalidate_within(int milliseconds);

protected:
    virtual void build(QVBoxLayout& column) = 0;
    void showEvent(QShowEvent* event) override;

private:
    void rebuild();

    bool stale_ = true;
    QTimer timer_;
};

} // namespace gpuwb::ui
