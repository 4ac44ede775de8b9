#include "ui/pages/banner.hpp"

#include "ui/style/widgets.hpp"

#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace gpuwb::ui {

Banner::Banner() : label_(make_label("", "bad")) {
    setObjectName("banner");
    setProperty("role", "card");
    QPushButton* dismiss = make_button("Dismiss", "dismiss");
    connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
    auto* row = new QHBoxLayout(this);
    row->addWidget(label_, 1);
    row->addWidget(dismiss);
    hide();
}

void Banner::show_error(const QString& message) {
    label_->setText(message);
    show();
}

} // namespace gpuwb::ui
