// The Presenter's slides as a PDF.
#include "ui/pages/presenter.hpp"
#include "ui/plots/canvas.hpp"
#include "ui/style/widgets.hpp"

#include <QBuffer>
#include <QCoreApplication>
#include <QLayout>
#include <QPainter>
#include <QPdfWriter>

namespace gpuwb::ui {
namespace {

/// A plot keeps itself as pixels, so it is left out of the widget's own drawing and then drawn as lines.
void draw_page(QWidget& slide, const VectorPainter& page) {
    QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    slide.layout()->activate();
    std::vector<Canvas*> plots;
    for (QWidget* child : slide.findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        if (auto* plot = dynamic_cast<Canvas*>(child); plot != nullptr && plot->isVisible()) {
            plots.push_back(plot);
        }
    }
    const auto leave_blank = [&](bool blank) {
        for (Canvas* plot : plots) {
            QSizePolicy policy = plot->sizePolicy();
            policy.setRetainSizeWhenHidden(blank);
            plot->setSizePolicy(policy);
            plot->setVisible(!blank);
        }
    };
    leave_blank(true);
    slide.render(&page.painter());
    for (Canvas* plot : plots) {
        page.painter().save();
        page.painter().translate(plot->pos());
        page.draw(*plot);
        page.painter().restore();
    }
    leave_blank(false);
}

} // namespace

std::string Presenter::pdf_of(QWidget* parent, const Deck& deck) {
    const QSize size(1280, 720);
    Presenter presenter(parent, deck);
    presenter.setAttribute(Qt::WA_DeleteOnClose, false);
    presenter.setAttribute(Qt::WA_DontShowOnScreen);
    presenter.on_paper_ = true;
    presenter.setFixedSize(size);
    presenter.show();

    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    {
        QPdfWriter writer(&buffer);
        writer.setCreator("GPU Workbench");
        writer.setTitle(qt(deck.title().empty() ? presenter.slides_.front().question : deck.title()));
        writer.setResolution(presenter.logicalDpiY());
        writer.setPageSize(
            QPageSize(QSizeF(size) / presenter.logicalDpiY(), QPageSize::Inch, {}, QPageSize::ExactMatch));
        writer.setPageMargins({});
        const VectorPainter page(writer);
        for (std::ptrdiff_t place = 0; place < std::ssize(presenter.slides_); ++place) {
            if (place > 0) {
                writer.newPage();
            }
            presenter.go_to(place);
            draw_page(presenter, page);
        }
    }
    return buffer.data().toStdString();
}

} // namespace gpuwb::ui
