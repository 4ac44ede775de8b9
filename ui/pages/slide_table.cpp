#include "ui/pages/slide_table.hpp"

#include "ui/plots/canvas.hpp"

#include <QPainter>

#include <numeric>

namespace gpuwb::ui {
namespace {

/// In lines of text.
constexpr double row_height = 1.55;
constexpr double column_gap = 1.5;
constexpr double widest_column = 26;

QFont weighted(QFont font, bool bold) {
    font.setBold(bold);
    return font;
}

std::vector<double> widths_of(const std::vector<std::vector<Cell>>& rows, const QFont& font) {
    const double line = QFontMetricsF(font).height();
    std::vector<double> widths(rows.front().size());
    for (const std::vector<Cell>& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            const double text =
                QFontMetricsF(weighted(font, row[i].stands_out)).horizontalAdvance(plain(row[i].text));
            widths.at(i) = std::max(widths.at(i), std::min(text, widest_column * line) + column_gap * line);
        }
    }
    return widths;
}

} // namespace

void SlideTable::set_table(Table table) {
    table_ = std::move(table);
    QStringList words;
    for (const std::vector<Cell>& row : table_.rows) {
        for (const Cell& cell : row) {
            words << plain(cell.text);
        }
    }
    setAccessibleDescription(words.join(", "));
    update();
}

void SlideTable::paintEvent(QPaintEvent* /*event*/) {
    std::vector<std::vector<Cell>> rows(1);
    for (const Column& column : table_.columns) {
        rows.front().push_back({.text = column.title, .stands_out = true});
    }
    rows.insert(rows.end(), table_.rows.begin(), table_.rows.end());
    QFont fitted = font();
    const std::vector<double> natural = widths_of(rows, fitted);
    const double shrink =
        std::min({1.0, width() / std::max(1.0, std::reduce(natural.begin(), natural.end())),
                  height() / (static_cast<double>(rows.size()) * row_height * fontMetrics().height())});
    fitted.setPixelSize(std::max(6, static_cast<int>(fontInfo().pixelSize() * shrink)));
    const std::vector<double> widths = widths_of(rows, fitted);
    const double spare = (width() - std::reduce(widths.begin(), widths.end())) /
                         static_cast<double>(std::max<std::size_t>(1, widths.size()));
    const double step =
        std::min(height() / static_cast<double>(rows.size()), 2.2 * QFontMetricsF(fitted).height());

    const Theme theme = Theme::current();
    const bool any_stands_out = std::ranges::any_of(
        table_.rows, [](const auto& row) { return std::ranges::any_of(row, &Cell::stands_out); });
    QPainter painter(this);
    double top = (height() - step * static_cast<double>(rows.size())) / 2;
    for (const std::vector<Cell>& row : rows) {
        const bool is_head = &row == rows.data();
        double left = 0;
        for (std::size_t i = 0; i < row.size(); ++i) {
            painter.setFont(weighted(fitted, row[i].stands_out));
            painter.setPen(row[i].stands_out || i == 0 || !any_stands_out ? theme.text : theme.muted);
            const QRectF box(left, top, widths[i] + spare, step);
            painter.drawText(
                box, Qt::AlignVCenter,
                QFontMetricsF(painter.font())
                    .elidedText(plain(row[i].text), Qt::ElideMiddle, box.width() - fitted.pixelSize() / 2.0));
            left = box.right();
        }
        top += step;
        painter.setPen(is_head ? theme.muted : theme.line);
        painter.drawLine(QLineF(0, top - 1, width(), top - 1));
    }
}

} // namespace gpuwb::ui
