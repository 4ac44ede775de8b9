#include "ui/pages/findings_panel.hpp"

#include <QLabel>
#include <QPushButton>
#include <QVBoxLayout>

namespace gpuwb::ui {
namespace {

QWidget* check_card(const QString& title, const char* role, const Check& check) {
    QFrame* card = make_card();
    auto* column = new QVBoxLayout(card);
    column->setSpacing(2);
    column->addWidget(make_label(title + qt(check.id), role));
    column->addWidget(make_label(capitalised(qt(check.text)) + ".", "muted"));
    return card;
}

} // namespace

FindingsPanel::FindingsPanel(Workbench& workbench, std::function<void(std::size_t)> show_result)
    : workbench_(&workbench), show_result_(std::move(show_result)) {
    setObjectName("findings");
    setAccessibleName("Findings");
    connect(workbench_, &Workbench::results_changed, this, &RebuiltColumn::invalidate);
}

void FindingsPanel::build(QVBoxLayout& column) {
    const Diagnosis& diagnosis = workbench_->diagnosis();
    column.addWidget(make_label("Findings", "figure"));
    for (const Finding& finding : diagnosis.findings) {
        column.addWidget(finding_card(finding));
    }
    for (const Check& check : diagnosis.passed) {
        column.addWidget(check_card("Passed: ", "good", check));
    }
    for (const Check& check : diagnosis.not_checked) {
        column.addWidget(check_card("Not checked: ", "strong", check));
    }
    if (column.count() == 1) {
        column.addWidget(make_label(
            "If other programs or a power cap affect a run, the evidence and what to do appear here.",
            "muted"));
    }
}

QWidget* FindingsPanel::finding_card(const Finding& finding) {
    const bool warning = finding.severity == Severity::warning;
    QFrame* card = make_card();
    auto* column = new QVBoxLayout(card);
    column->addWidget(
        make_label((warning ? "Warning: " : "Note: ") + qt(finding.id), warning ? "warning" : "muted"));
    column->addWidget(make_label(qt(finding.headline), "strong"));
    column->addWidget(make_label(qt(finding.evidence)));
    column->addWidget(make_label(qt(finding.action), "muted"));
    if (!finding.results.empty()) {
        QPushButton* show = make_button("Show on plot", "show-on-plot");
        connect(show, &QPushButton::clicked, this,
                [this, result = finding.results.front()] { show_result_(result); });
        column->addWidget(show, 0, Qt::AlignLeft);
    }
    return card;
}

} // namespace gpuwb::ui
