#include "ui/models/deck.hpp"

namespace gpuwb::ui {

const Comparison* Deck::comparison() const {
    return comparer_ != nullptr && comparer_->compared()->comparison ? &*comparer_->compared()->comparison
                                                                     : nullptr;
}

std::string Deck::subject() const {
    if (comparer_ == nullptr) {
        return workbench_->session().started + workbench_->session().host.name;
    }
    std::string subject;
    for (const Candidate& candidate : comparer_->compared()->candidates) {
        subject += candidate.chosen ? candidate.side.session->started + candidate.side.device : "";
    }
    return subject;
}

std::string Deck::summary_question() const {
    if (comparer_ != nullptr) {
        return comparer_->compared()->traces ? "Did the change help?" : "Which is faster, and by how much?";
    }
    const Session& session = workbench_->session();
    return session.trace   ? "Where did the time go?"
           : session.watch ? "Did anything get in the way?"
                           : "Is the hardware healthy?";
}

std::vector<DeckSlide> Deck::usual_slides() const {
    std::vector<DeckSlide> slides;
    const Comparison* both = comparison();
    for (StoryPart& part : both != nullptr ? story_of(*both) : std::vector<StoryPart>{}) {
        slides.push_back({part.id, part.question, {}, part});
    }
    const bool tells_story = !slides.empty();
    slides.insert(slides.begin() + (tells_story ? 1 : 0), {"summary", summary_question()});
    const std::vector<Slide> views = both != nullptr ? slides_of(*both)
                                     : comparer_ != nullptr
                                         ? std::vector<Slide>{}
                                         : slides_of(workbench_->session(), workbench_->diagnosis());
    for (const Slide& view : views) {
        slides.push_back({view.experiment->title + ": " + view.view->title, view.question(), view,
                          std::nullopt, !tells_story});
    }
    return slides;
}

std::vector<DeckSlide> Deck::slides() const {
    std::vector<DeckSlide> slides = usual_slides();
    if (choices_->subject != subject()) {
        return slides;
    }
    const auto& chosen = choices_->slides;
    const auto choice_for = [&](const DeckSlide& slide) {
        return std::ranges::find(chosen, slide.id, &std::pair<std::string, bool>::first);
    };
    std::ranges::stable_sort(slides, {}, choice_for);
    for (DeckSlide& slide : slides) {
        slide.shown = choice_for(slide) != chosen.end() ? choice_for(slide)->second : slide.shown;
    }
    slides.front().shown = slides.front().shown || std::ranges::none_of(slides, &DeckSlide::shown);
    return slides;
}

std::string Deck::title() const {
    return choices_->subject == subject() ? choices_->title : "";
}

void Deck::choose(std::string title, std::vector<std::pair<std::string, bool>> slides) const {
    *choices_ = {subject(), std::move(title), std::move(slides)};
}

} // namespace gpuwb::ui
