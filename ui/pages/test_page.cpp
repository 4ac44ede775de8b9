#include "ui/pages/test_page.hpp"

#include "core/views/selection.hpp"
#include "ui/pages/parameter_form.hpp"
#include "ui/pages/result_table.hpp"
#include "ui/pages/run_bar.hpp"
#include "ui/plots/chart_plot.hpp"
#include "ui/style/widgets.hpp"

#include <QLabel>
#include <QPushButton>
#include <QTabBar>
#include <QVBoxLayout>

namespace gpuwb::ui {

TestPage::TestPage(Workbench& workbench, const Experiment& experiment)
    : workbench_(&workbench), experiment_(&experiment), tabs_(new QTabBar),
      parameters_(make_button("", "parameters")), run_(make_button("Run this test", "run-test")),
      plot_(new ChartPlot), table_(new ResultTable), caption_(make_label("", "muted")) {
    setObjectName(qt(experiment.id));
    tabs_->setAccessibleName("Views");
    tabs_->setDrawBase(false);
    tabs_->setExpanding(false);
    for (const View& view : experiment.views) {
        tabs_->addTab(qt(view.title));
    }
    tabs_->addTab("Table");
    parameters_->setCheckable(true);
    plot_->setObjectName("plot");
    auto* form = new ParameterForm(workbench, experiment);
    form->hide();

    auto* controls = new QHBoxLayout;
    controls->addWidget(make_label(qt(experiment.question), "title"), 1);
    controls->addWidget(parameters_);
    controls->addWidget(run_);
    QFrame* card = make_card();
    auto* inside = new QVBoxLayout(card);
    inside->addWidget(plot_, 1);
    inside->addWidget(table_, 1);
    inside->addWidget(caption_);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(spacing);
    column->addLayout(controls);
    column->addWidget(form);
    column->addWidget(tabs_);
    column->addWidget(card, 1);

    connect(parameters_, &QPushButton::toggled, form, &QWidget::setVisible);
    connect(run_, &QPushButton::clicked, this, [this] { workbench_->run(experiment_->id); });
    connect(tabs_, &QTabBar::currentChanged, this, [this] {
        tab_chosen_ = true;
        plot_->reset_view();
        show_results();
    });
    connect(workbench_, &Workbench::session_replaced, plot_, &ChartPlot::reset_view);
    connect(workbench_, &Workbench::results_changed, this, &TestPage::show_results);
    connect(workbench_, &Workbench::state_changed, this, &TestPage::show_state);
    show_state();
}

void TestPage::show_result(std::size_t result) {
    plot_->reset_view();
    tab_chosen_ = true;
    tabs_->setCurrentIndex(
        first_view([&](const auto& shown) { return std::ranges::count(shown, result) > 0; }));
}

void TestPage::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    show_results();
}

void TestPage::show_state() {
    const Readiness readiness = workbench_->readiness(experiment_->id);
    run_->setEnabled(readiness.can_start);
    run_->setToolTip(tool_tip(describe(readiness)));
    const auto& all = workbench_->choices().settings;
    const std::size_t set = all.contains(experiment_->id) ? all.at(experiment_->id).size() : 0;
    parameters_->setText(set == 0 ? "Parameters" : QString("Parameters (%1 set)").arg(set));
}

int TestPage::first_view(const std::function<bool(const std::vector<std::size_t>&)>& wanted) const {
    const auto found = std::ranges::find_if(experiment_->views, [&](const View& view) {
        return wanted(select(workbench_->session(), *experiment_, view.subject));
    });
    return static_cast<int>(found - experiment_->views.begin());
}

QString TestPage::why_empty() const {
    const Session& session = workbench_->session();
    if (std::ranges::count(session.pending, experiment_->id, &Point::test) > 0) {
        return "Waiting for the first point…";
    }
    if (session.request.tests.empty() && std::ranges::count(tests_in(session), experiment_->id) > 0) {
        return "Nothing in this run belongs here. Run this test also measures what the quick check leaves "
               "out.";
    }
    return std::ranges::count(tests_in(session), experiment_->id) > 0
               ? "No measured point belongs in this view. The table lists every point."
               : "Nothing is measured yet. Press Run this test.";
}

void TestPage::show_results() {
    if (!isVisible()) {
        return;
    }
    const auto view_count = static_cast<int>(experiment_->views.size());
    if (!tab_chosen_) {
        const QSignalBlocker not_the_users_choice(tabs_);
        tabs_->setCurrentIndex(first_view([](const auto& shown) { return !shown.empty(); }) % view_count);
    }
    const bool is_table = tabs_->currentIndex() == view_count;
    const bool is_calls = !is_table && experiment_->views.at(tabs_->currentIndex()).kind == ViewKind::calls;
    plot_->setVisible(!is_table && !is_calls);
    table_->setVisible(is_table || is_calls);
    if (is_table) {
        table_->set_table(results_table(workbench_->session(), workbench_->diagnosis(), experiment_->id));
        caption_->setText(
            "Figures are medians. ± is half the median's 95% interval within this run; an unsettled point "
            "was still noisy or drifting when sampling ended. ○ marks a flagged point. Ctrl+C copies the "
            "selected rows.");
        return;
    }
    const View& view = experiment_->views.at(tabs_->currentIndex());
    if (is_calls) {
        table_->set_table(calls_table(workbench_->session(), experiment_->id));
        caption_->setText(qt(view.caption));
        return;
    }
    Chart chart = make_chart(workbench_->session(), workbench_->diagnosis(), *experiment_, view);
    const bool flagged = std::ranges::any_of(chart.series, [](const Series& series) {
        return std::ranges::any_of(series.points, &ChartPoint::flagged);
    });
    const QString spread = view.kind == ViewKind::sweep ? " Bands hold 80% of the samples." : "";
    caption_->setText(qt(view.caption) + spread + (flagged ? " A finding affects the hollow marks." : ""));
    plot_->setAccessibleName(qt(experiment_->title + ": " + view.title));
    plot_->set_chart(std::move(chart), why_empty());
}

} // namespace gpuwb::ui
