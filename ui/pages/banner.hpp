#pragma once

#include <QFrame>

class QLabel;

namespace gpuwb::ui {

/// An error shown in the window itself, until it is dismissed or outdated.
class Banner : public QFrame {
public:
    Banner();

    void show_error(const QString& message);

private:
    QLabel* label_;
};

} // namespace gpuwb::ui
