#pragma once

#include "ui/models/deck.hpp"

#include <QWidget>

class QLabel;

namespace gpuwb::ui {

class ChartPlot;
class SlideTable;
class SplitBars;
class TelemetryStrip;

/// The full screen for a projector: one question, one plot and one sentence a slide. It follows a run or a
/// replay, and deletes itself when it is closed.
class Presenter : public QWidget {
public:
    Presenter(QWidget* parent, const Deck& deck);

    void open_on(const QScreen& screen);
    /// The bytes of a PDF with a page for each slide that is shown, in the style of `parent`.
    static std::string pdf_of(QWidget* parent, const Deck& deck);

private:
    [[nodiscard]] const Comparison* comparison() const { return deck_.comparison(); }
    [[nodiscard]] const DeckSlide& slide() const { return slides_.at(place_); }
    void list_slides();
    void show_slide();
    void show_summary();
    void show_health();
    void show_marks();
    void go_to(std::ptrdiff_t place);

    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

    Deck deck_;
    Workbench* workbench_;
    Comparer* comparer_;
    std::vector<DeckSlide> slides_; ///< Those that are shown; never empty.
    std::ptrdiff_t place_ = 0;
    bool on_paper_ = false;
    bool following_ = true; ///< A run or a replay turns the slides until the user turns one.
    QLabel* title_;
    QLabel* question_;
    QLabel* badge_;
    QWidget* health_;
    std::string health_shown_; ///< What `health_` says, and how large.
    double health_scale_ = 1;
    ChartPlot* plot_;
    SlideTable* table_;
    SplitBars* split_;
    TelemetryStrip* strip_;
    QLabel* answer_;
    QLabel* source_;
    QLabel* position_;
};

} // namespace gpuwb::ui
