#pragma once

#include "ui/models/comparer.hpp"

#include <QWidget>

namespace gpuwb::ui {

/// What differs and the sentences, beside the headline ratios; or how to get something to compare.
class ComparisonSummary : public QWidget {
public:
    explicit ComparisonSummary(const Comparer& comparer);
};

} // namespace gpuwb::ui
