#include "ui/pages/presenter.hpp"

#include "core/diagnosis/health.hpp"
#include "core/views/comparison_text.hpp"
#include "core/views/comparison_views.hpp"
#include "core/views/selection.hpp"
#include "core/views/verdicts.hpp"
#include "ui/pages/health_banners.hpp"
#include "ui/pages/slide_table.hpp"
#include "ui/pages/slides_dialog.hpp"
#include "ui/pages/trace_changes.hpp"
#include "ui/plots/chart_plot.hpp"
#include "ui/plots/split_bars.hpp"
#include "ui/plots/telemetry_strip.hpp"
#include "ui/style/widgets.hpp"

#include <QDialog>
#include <QKeyEvent>
#include <QLabel>
#include <QScreen>
#include <QVBoxLayout>

#include <utility>

namespace gpuwb::ui {
namespace {

QString source_of(const Session& session) {
    return session.title.empty() ? "Measured " + local_time(session.started) : qt(session.title);
}

QString source_of(const Comparison& comparison) {
    QStringList parts;
    for (const Side& side : comparison.sides) {
        parts << qt(side.label) + ", " + local_time(side.session->started).section(' ', 0, 0);
    }
    return parts.join("; ");
}

void set_height(QWidget& widget, int pixels) {
    QFont font = widget.font();
    font.setPointSizeF(std::max(pixels, 11) * 72.0 / widget.logicalDpiY());
    widget.setFont(font);
}

} // namespace

Presenter::Presenter(QWidget* parent, const Deck& deck)
    : QWidget(parent, Qt::Window), deck_(deck), workbench_(&deck.workbench()), comparer_(deck.comparer()),
      title_(make_label("", "strong")), question_(make_label("", "strong")), badge_(make_label("", "badge")),
      health_(new QWidget), plot_(new ChartPlot), table_(new SlideTable), split_(new SplitBars),
      strip_(new TelemetryStrip), answer_(make_label("")), source_(make_label("", "muted")),
      position_(make_label("", "muted")) {
    setObjectName("presenter");
    setWindowTitle("Presentation");
    setProperty("role", "slide");
    setAttribute(Qt::WA_StyledBackground);
    setAttribute(Qt::WA_DeleteOnClose);
    title_->setObjectName("slide-title");
    table_->setObjectName("slide-table");
    question_->setObjectName("question");
    badge_->setObjectName("slide-badge");
    answer_->setObjectName("answer");
    plot_->setObjectName("slide-plot");
    for (QLabel* label : {badge_, source_, position_}) {
        label->setWordWrap(false);
    }
    source_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    auto* head = new QHBoxLayout;
    head->addWidget(question_, 1);
    head->addWidget(badge_, 0, Qt::AlignVCenter);
    auto* foot = new QHBoxLayout;
    foot->addWidget(source_, 1);
    foot->addWidget(position_);
    auto* column = new QVBoxLayout(this);
    column->setSizeConstraint(QLayout::SetNoConstraint); // the fonts follow the size, and not the other way
    column->addWidget(title_);
    column->addLayout(head);
    column->addWidget(health_);
    column->addWidget(plot_, 1);
    column->addWidget(table_, 1);
    column->addWidget(split_, 1);
    column->addWidget(strip_, 1);
    column->addWidget(answer_);
    column->addLayout(foot);
    // The keys turn the slides, whatever was clicked.
    for (QWidget* child : findChildren<QWidget*>()) {
        child->setFocusPolicy(Qt::NoFocus);
    }

    if (comparer_ != nullptr) {
        connect(comparer_, &Comparer::outdated, this, [this] { comparer_->refresh(); });
        connect(comparer_, &Comparer::changed, this, &Presenter::list_slides);
    } else {
        connect(workbench_, &Workbench::results_changed, this, &Presenter::list_slides);
        connect(workbench_, &Workbench::telemetry_changed, this, [this] {
            if (slide().is_summary()) {
                show_summary();
            }
        });
    }
    connect(workbench_, &Workbench::state_changed, this, &Presenter::show_marks);
    list_slides();
}

void Presenter::open_on(const QScreen& screen) {
    setGeometry(screen.geometry());
    showFullScreen();
    activateWindow();
}

void Presenter::list_slides() {
    const Session& session = workbench_->session();
    const std::string current = slides_.empty() ? "" : slide().id;
    slides_ = deck_.slides();
    std::erase_if(slides_, std::not_fn(&DeckSlide::shown));
    auto wanted = slides_.end();
    if (comparer_ == nullptr && following_ && !session.pending.empty() && !session.results.empty()) {
        wanted = std::ranges::find_if(slides_, [&](const DeckSlide& each) {
            return each.view.view != nullptr &&
                   std::ranges::count(select(session, *each.view.experiment, each.view.view->subject),
                                      session.results.size() - 1) > 0;
        });
    }
    wanted = wanted != slides_.end() ? wanted : std::ranges::find(slides_, current, &DeckSlide::id);
    place_ = wanted != slides_.end() ? wanted - slides_.begin() : 0;
    show_slide();
}

void Presenter::go_to(std::ptrdiff_t place) {
    place_ = std::clamp<std::ptrdiff_t>(place, 0, std::ssize(slides_) - 1);
    plot_->reset_view();
    show_slide();
}

void Presenter::show_slide() {
    const auto& [id, question, view, part, shown] = slide();
    const bool shows_strip = slide().is_summary() && comparer_ == nullptr;
    const bool shows_table = part && part->chart.series.empty();
    title_->setText(qt(deck_.title()));
    title_->setVisible(place_ == 0 && !title_->text().isEmpty());
    question_->setText(qt(question));
    plot_->setAccessibleName(question_->text());
    plot_->setVisible(!shows_strip && !shows_table &&
                      (comparer_ == nullptr || !comparer_->compared()->traces));
    table_->setVisible(shows_table);
    split_->hide();
    strip_->setVisible(shows_strip);
    health_->setVisible(slide().is_summary());
    show_marks();
    if (slide().is_summary()) {
        show_summary();
    } else if (part) {
        answer_->setText(qt(part->answer));
        table_->set_table(part->table);
        plot_->set_chart(part->chart, {});
    } else if (const Comparison* both = comparison()) {
        answer_->setText(qt(answer_of(*both, view)));
        plot_->set_chart(make_chart(*both, *view.experiment, *view.view), {});
    } else {
        answer_->setText(qt(answer_of(workbench_->session(), workbench_->diagnosis(), view)));
        plot_->set_chart(
            make_chart(workbench_->session(), workbench_->diagnosis(), *view.experiment, *view.view), {});
    }
}

void Presenter::show_health() {
    const bool measuring = comparer_ == nullptr && workbench_->unfinished();
    std::vector<Health> verdicts;
    if (const Comparison* both = comparison()) {
        verdicts = verdicts_of(both->sides);
    } else if (comparer_ == nullptr && !measuring) {
        verdicts = verdicts_of(workbench_->session(), workbench_->diagnosis());
    }
    // A run calls this ten times a second, so the banners are made anew only when they would differ.
    std::string content = std::to_string(health_scale_) + (measuring ? " measuring" : "");
    for (const Health& health : verdicts) {
        content += describe(health);
    }
    if (std::exchange(health_shown_, content) == content) {
        return;
    }
    const double scale = health_scale_ * (verdicts.size() > 4 ? 0.55 : verdicts.size() > 1 ? 0.8 : 1);
    QWidget* banners = measuring              ? measuring_banner(scale)
                       : comparer_ != nullptr ? small_health_banners(verdicts, scale, 4)
                                              : health_banners(verdicts, scale);
    delete layout()->replaceWidget(health_, banners);
    delete std::exchange(health_, banners);
    health_->setVisible(slide().is_summary());
}

void Presenter::show_summary() {
    show_health();
    if (comparer_ == nullptr) {
        const auto& trace = workbench_->session().trace;
        answer_->setText(qt(workbench_->account()));
        if (trace && has_work(*trace)) {
            split_->set_bars({{.breakdown = breakdown_of(*trace)}});
            split_->show();
        }
        strip_->set_timeline(make_timeline(workbench_->session(), workbench_->diagnosis()));
        return;
    }
    if (const auto& traces = comparer_->compared()->traces) {
        answer_->setText(qt(traces->comparison.verdict));
        split_->set_bars(split_bars_of(*traces));
        split_->show();
        return;
    }
    const Comparison* both = comparison();
    answer_->setText(both != nullptr ? qt(verdict(*both)) : "");
    plot_->set_chart(both != nullptr ? ratio_chart(*both) : Chart{}, "No headline figure is common to them.");
}

void Presenter::show_marks() {
    badge_->setText(workbench_->replaying() ? "Replay" : "Live");
    badge_->setVisible(workbench_->replaying() || workbench_->running());
    const QString source = comparison() != nullptr ? source_of(*comparison())
                           : comparer_ != nullptr  ? QString()
                                                   : source_of(workbench_->session());
    source_->setText(
        ((place_ > 0 && !deck_.title().empty() ? qt(deck_.title()) + " · " : "") + source).simplified());
    const QString keys = QString("   ← →  S slides  %1Esc")
                             .arg(comparer_ == nullptr && workbench_->can_replay() ? "R replays  " : "");
    position_->setText(
        QString("%1    %2%3 / %4")
            .arg(on_paper_ ? "" : keys, slide().view.view != nullptr ? qt(slide().id) + "    " : "")
            .arg(place_ + 1)
            .arg(slides_.size()));
}

void Presenter::keyPressEvent(QKeyEvent* event) {
    const auto is_one_of = [event](std::initializer_list<int> keys) {
        return std::ranges::count(keys, event->key()) > 0;
    };
    const auto turn_to = [this](std::ptrdiff_t place) {
        following_ = false;
        go_to(place);
    };
    if (is_one_of({Qt::Key_Right, Qt::Key_Down, Qt::Key_PageDown, Qt::Key_Space, Qt::Key_Return})) {
        turn_to(place_ + 1);
    } else if (is_one_of({Qt::Key_Left, Qt::Key_Up, Qt::Key_PageUp, Qt::Key_Backspace})) {
        turn_to(place_ - 1);
    } else if (is_one_of({Qt::Key_Home, Qt::Key_End})) {
        turn_to(event->key() == Qt::Key_Home ? 0 : std::ssize(slides_));
    } else if (is_one_of({Qt::Key_Escape, Qt::Key_F5})) {
        close();
    } else if (event->key() == Qt::Key_S) {
        connect(&ask_for_slides(this, deck_, "OK"), &QDialog::finished, this, &Presenter::list_slides);
    } else if (event->key() == Qt::Key_R && comparer_ == nullptr) {
        following_ = true;
        workbench_->replaying() ? workbench_->stop() : workbench_->replay();
    } else {
        QWidget::keyPressEvent(event);
    }
}

void Presenter::resizeEvent(QResizeEvent* event) {
    const int unit = std::min(height(), width() * 9 / 16); // an upright screen gets no larger text
    layout()->setContentsMargins(unit / 16, unit / 24, unit / 16, unit / 48);
    layout()->setSpacing(unit / 60);
    set_height(*title_, unit / 14);
    set_height(*table_, unit / 30);
    set_height(*question_, unit / 19);
    set_height(*answer_, unit / 30);
    set_height(*badge_, unit / 32);
    set_height(*plot_, unit / 40);
    set_height(*split_, unit / 40);
    set_height(*strip_, unit / 40);
    set_height(*source_, unit / 54);
    set_height(*position_, unit / 54);
    // Two lines whatever it says, so that the plot keeps its size from slide to slide.
    answer_->setMinimumHeight(2 * answer_->fontMetrics().lineSpacing());
    health_scale_ = std::max(1.0, unit / 32.0 / fontMetrics().height());
    show_health();
    QWidget::resizeEvent(event);
}

} // namespace gpuwb::ui
