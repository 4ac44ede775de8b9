#pragma once

#include "core/views/table.hpp"

#include <QWidget>

namespace gpuwb::ui {

/// A short table for a projector. Its text is as large as its size allows, up to the widget's font.
class SlideTable : public QWidget {
public:
    void set_table(Table table);

private:
    void paintEvent(QPaintEvent* event) override;

    Table table_;
};

} // namespace gpuwb::ui
