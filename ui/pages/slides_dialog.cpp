#include "ui/pages/slides_dialog.hpp"

#include "core/model/errors.hpp"
#include "core/reports/replacing.hpp"
#include "core/system/files.hpp"
#include "ui/pages/presenter.hpp"
#include "ui/style/file_dialogs.hpp"
#include "ui/style/widgets.hpp"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>

namespace gpuwb::ui {
namespace {

class SlidesDialog : public QDialog {
public:
    SlidesDialog(QWidget* parent, const Deck& deck, const QString& verb)
        : QDialog(parent), deck_(deck), title_(new QLineEdit(qt(deck.title()))), slides_(new QListWidget),
          hint_(make_label("Tick the slides to show, and drag them or use the buttons to order them.",
                           "muted")) {
        setObjectName("slides");
        setWindowTitle("Slides");
        setAttribute(Qt::WA_DeleteOnClose);
        resize(90 * fontMetrics().averageCharWidth(), 30 * fontMetrics().height());
        title_->setObjectName("deck-title");
        slides_->setObjectName("slide-list");
        slides_->setAccessibleName("Slides");
        slides_->setDragDropMode(QAbstractItemView::InternalMove);
        for (const DeckSlide& slide : deck.slides()) {
            auto* item = new QListWidgetItem(
                qt(slide.question + (slide.view.view != nullptr ? "  (" + slide.id + ")" : "")).simplified(),
                slides_);
            item->setData(Qt::UserRole, QString::fromStdString(slide.id));
            item->setCheckState(slide.shown ? Qt::Checked : Qt::Unchecked);
        }
        slides_->setCurrentRow(0);

        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
        const auto add_button = [&](const QString& text, const char* name, const std::function<void()>& act) {
            QPushButton* button = make_button(text, name);
            button->setAutoDefault(false);
            buttons->addButton(button, QDialogButtonBox::ResetRole);
            connect(button, &QPushButton::clicked, this, act);
        };
        add_button("Move &up", "slide-up", [this] { move_slide(-1); });
        add_button("Move &down", "slide-down", [this] { move_slide(1); });
        add_button("&Export as PDF…", "export-slides", [this] {
            ask_where_to_write(this, "Export the slides", "PDF", "slides", "pdf",
                               [this](const QString& path) { write(path); });
        });
        buttons->addButton(verb, QDialogButtonBox::AcceptRole)->setObjectName("accept");
        connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        auto* form = new QFormLayout(this);
        form->addRow("&Title", title_);
        form->addRow(slides_);
        form->addRow(hint_);
        form->addRow(buttons);
    }

    void done(int result) override {
        keep_choices();
        QDialog::done(result);
    }

private:
    void move_slide(int step) {
        if (const int row = slides_->currentRow(); row + step >= 0 && row + step < slides_->count()) {
            slides_->insertItem(row + step, slides_->takeItem(row));
            slides_->setCurrentRow(row + step);
        }
    }

    void keep_choices() const {
        std::vector<std::pair<std::string, bool>> slides;
        for (int row = 0; row < slides_->count(); ++row) {
            const QListWidgetItem& item = *slides_->item(row);
            slides.emplace_back(item.data(Qt::UserRole).toString().toStdString(),
                                item.checkState() == Qt::Checked);
        }
        deck_.choose(title_->text().simplified().toStdString(), std::move(slides));
    }

    void write(const QString& path) {
        keep_choices();
        try {
            const std::string pdf = Presenter::pdf_of(parentWidget(), deck_);
            const std::optional<Notice> replaced = make_way_for(path.toStdString(), OutputKind::report);
            write_atomically(path.toStdString(), pdf);
            hint_->setText("Exported " + path + (replaced ? ". " + as_sentence(replaced->text) : ""));
        } catch (const InputError& error) {
            hint_->setText("Nothing was exported: " + qt(error.what()));
        }
    }

    Deck deck_;
    QLineEdit* title_;
    QListWidget* slides_;
    QLabel* hint_;
};

} // namespace

QDialog& ask_for_slides(QWidget* parent, const Deck& deck, const QString& verb) {
    auto* dialog = new SlidesDialog(parent, deck, verb);
    dialog->open();
    return *dialog;
}

} // namespace gpuwb::ui
