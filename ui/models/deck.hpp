#pragma once

#include "core/views/slides.hpp"
#include "core/views/story.hpp"
#include "ui/models/comparer.hpp"

namespace gpuwb::ui {

/// A view's plot, a part of a comparison's story or, with neither, the summary.
struct DeckSlide {
    std::string id;
    std::string question;
    Slide view;
    std::optional<StoryPart> part;
    bool shown = true;

    [[nodiscard]] bool is_summary() const { return view.view == nullptr && !part; }
};

/// What the presenter has made of a deck.
struct DeckChoices {
    std::string subject; ///< What the deck was about. The choices lapse when that changes.
    std::string title;
    std::vector<std::pair<std::string, bool>> slides; ///< Their ids in order, and whether each is shown.
};

/// The slides about the comparison if there is a `comparer`, and else about the workbench's session.
class Deck {
public:
    Deck(Workbench& workbench, Comparer* comparer, DeckChoices& choices)
        : workbench_(&workbench), comparer_(comparer), choices_(&choices) {}

    [[nodiscard]] Workbench& workbench() const { return *workbench_; }
    [[nodiscard]] Comparer* comparer() const { return comparer_; }
    /// Null unless runs are compared.
    [[nodiscard]] const Comparison* comparison() const;

    /// All that could be shown, in the presenter's order. At least one is shown.
    [[nodiscard]] std::vector<DeckSlide> slides() const;
    /// The presenter's own; empty for none.
    [[nodiscard]] std::string title() const;
    void choose(std::string title, std::vector<std::pair<std::string, bool>> slides) const;

private:
    [[nodiscard]] std::string subject() const;
    [[nodiscard]] std::string summary_question() const;
    [[nodiscard]] std::vector<DeckSlide> usual_slides() const;

    Workbench* workbench_;
    Comparer* comparer_;
    DeckChoices* choices_;
};

} // namespace gpuwb::ui
