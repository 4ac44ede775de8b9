#include "ui/pages/banner.hpp"

#include "ui/style/widgets.hpp"

#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace gpuwb::ui {

Banner::Banner(const char* name, const char* role) : label_(make_label("", role)) {
    setObjectName(name);
    setProperty("role", "card");
    label_->setSizePolicy(QSizePolicy::Ignored,
                          QSizePolicy::Preferred); // a long path must not widen the window
    QPushButton* dismiss = make_button("Dismiss", "dismiss");
    connect(dismiss, &QPushButton::clicked, this, [this] { set({}); });
    auto* row = new QHBoxLayout(this);
    row->addWidget(label_, 1);
    row->addWidget(dismiss, 0, Qt::AlignTop);
    hide();
}

void Banner::add(const QString& message) {
    constexpr int most_messages = 3;
    constexpr int most_letters = 900;
    if (const QString text = message.left(most_letters); !text.isEmpty() && !messages_.contains(text)) {
        messages_ = messages_.last(std::min<qsizetype>(messages_.size(), most_messages - 1)) << text;
    }
    label_->setText(messages_.join('\n'));
    setVisible(!messages_.isEmpty());
}

void Banner::set(const QString& message) {
    messages_.clear();
    add(message);
}

} // namespace gpuwb::ui
