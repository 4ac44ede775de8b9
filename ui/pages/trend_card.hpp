#pragma once

#include "ui/models/fleet_model.hpp"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;
class QTabBar;

namespace gpuwb::ui {

class Library;
class PlotCard;

/// Each card's headlines over the runs of the history.
class TrendCard : public QWidget {
public:
    explicit TrendCard(Library& library);

private:
    void showEvent(QShowEvent* event) override;
    void read_sessions();
    void show_cards();
    void show_card();
    void show_headline();
    /// Null if there is none.
    [[nodiscard]] const CardTrend* trend() const;

    FleetModel model_;
    QComboBox* cards_;
    QLabel* verdict_;
    QPushButton* example_;
    QTabBar* headlines_;
    PlotCard* plot_;
};

} // namespace gpuwb::ui
