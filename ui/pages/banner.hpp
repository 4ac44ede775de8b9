#pragma once

#include <QFrame>

class QLabel;

namespace gpuwb::ui {

/// Messages shown in the window itself, until they are dismissed or outdated.
class Banner : public QFrame {
public:
    /// `name` is the object's name, and `role` that of its text.
    Banner(const char* name, const char* role);

    /// The last few earlier messages stay, since several machines or files can fail at once.
    void add(const QString& message);
    /// Takes the place of all others; an empty one hides the banner.
    void set(const QString& message);

private:
    QStringList messages_;
    QLabel* label_;
};

} // namespace gpuwb::ui
