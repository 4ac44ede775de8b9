#include "ui/pages/dialogs.hpp"

#include "ui/style/widgets.hpp"

#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSettings>

namespace gpuwb::ui {
namespace {

QDialog* make_dialog(QWidget* parent, const QString& title) {
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    dialog->setMinimumWidth(76 * dialog->fontMetrics().averageCharWidth());
    return dialog;
}

/// Ends the form with a hint and the buttons, and opens the dialog. Gives the button that accepts.
QPushButton* finish(QDialog& dialog, QFormLayout& form, const QString& hint, const QString& verb) {
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* accept = buttons->addButton(verb, QDialogButtonBox::AcceptRole);
    accept->setObjectName("accept");
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    form.addRow(make_label(hint, "muted"));
    form.addRow(buttons);
    dialog.open();
    return accept;
}

QLineEdit* add_edit(QFormLayout& form, const QString& label, const char* name, const QString& text) {
    auto* edit = new QLineEdit(text);
    edit->setObjectName(name);
    form.addRow(label, edit);
    return edit;
}

} // namespace

void ask_for_title_and_notes(QWidget* parent, Workbench& workbench) {
    QDialog* dialog = make_dialog(parent, "Title and notes");
    auto* form = new QFormLayout(dialog);
    QLineEdit* title = add_edit(*form, "&Title", "title", qt(workbench.session().title));
    auto* notes = new QPlainTextEdit(qt(workbench.session().notes));
    notes->setObjectName("notes");
    notes->setTabChangesFocus(true);
    form->addRow("&Notes", notes);
    QObject::connect(dialog, &QDialog::accepted, &workbench, [&workbench, title, notes] {
        workbench.set_title_and_notes(title->text().trimmed().toStdString(),
                                      notes->toPlainText().trimmed().toStdString());
    });
    const bool writes = workbench.has_own_file();
    finish(*dialog, *form,
           writes ? "They head reports and slides, and are written into " + workbench.file()
                  : "They head reports and slides. Save the session to keep them.",
           writes ? "Save" : "OK");
}

void ask_for_remote_machine(QWidget* parent, Setup& setup) {
    QDialog* dialog = make_dialog(parent, "Add remote machine");
    auto* form = new QFormLayout(dialog);
    auto* way = new QComboBox;
    way->setObjectName("way");
    way->addItems({"OpenSSH", "A launcher, such as Slurm's srun"});
    form->addRow("&Reach it through", way);
    QLineEdit* place = add_edit(*form, "&Host", "place", {});
    QLineEdit* program =
        add_edit(*form, "&Path of gpuwb", "program", QSettings().value("remote/program").toString());
    program->setPlaceholderText("if it is not on that machine's PATH; the same as --remote-gpuwb");
    QPushButton* add =
        finish(*dialog, *form,
               "The machine needs gpuwb of this release. OpenSSH uses your own configuration, keys and "
               "known hosts, and must log in without asking for a password.",
               "Add");

    const auto key = [way] { return way->currentIndex() == 0 ? "remote/host" : "remote/via"; };
    const auto show_way = [=] {
        const bool by_ssh = way->currentIndex() == 0;
        qobject_cast<QLabel*>(form->labelForField(place))->setText(by_ssh ? "&Host" : "&Command");
        place->setPlaceholderText(by_ssh ? "user@server, or a Host of ~/.ssh/config" : "srun --gpus=1");
        place->setText(QSettings().value(key()).toString());
        place->selectAll();
    };
    add->setEnabled(false);
    QObject::connect(place, &QLineEdit::textChanged, add,
                     [add](const QString& text) { add->setEnabled(!text.trimmed().isEmpty()); });
    QObject::connect(way, &QComboBox::currentIndexChanged, dialog, show_way);
    QObject::connect(dialog, &QDialog::accepted, &setup, [=, &setup] {
        QSettings().setValue(key(), place->text());
        QSettings().setValue("remote/program", program->text());
        Remote remote;
        (way->currentIndex() == 0 ? remote.host : remote.via) = place->text().trimmed().toStdString();
        if (const QString path = program->text().trimmed(); !path.isEmpty()) {
            remote.program = path.toStdString();
        }
        setup.add_remote(remote);
    });
    show_way();
    place->setFocus();
}

void ask_for_fleet(QWidget* parent, const std::function<void(const FleetChoice&)>& take) {
    struct Field {
        const char* label;
        const char* name;
        const char* example;
        std::string FleetChoice::* member;
    };
    constexpr auto fields = std::to_array<Field>(
        {{"SSH &hosts", "hosts", "lab-3, ada@lab-4, gpu[01-12]", &FleetChoice::hosts},
         {"Slurm &partition", "partition", "every node of it is checked", &FleetChoice::partition},
         {"Slurm &nodes", "nodes", "gpu[01-12]", &FleetChoice::nodes},
         {"&Login host", "login", "if Slurm's commands do not run here", &FleetChoice::login},
         {"&Options for srun", "srun-options", "-A lab --qos=short", &FleetChoice::srun_options},
         {"Path of &gpuwb", "program", "if it is not on the machines' PATH", &FleetChoice::program}});
    QDialog* dialog = make_dialog(parent, "Check machines");
    auto* form = new QFormLayout(dialog);
    std::vector<std::pair<Field, QLineEdit*>> edits;
    for (const Field& field : fields) {
        QLineEdit* edit = add_edit(*form, field.label, field.name,
                                   QSettings().value(QString("fleet/") + field.name).toString());
        edit->setPlaceholderText(field.example);
        edits.emplace_back(field, edit);
    }
    QObject::connect(dialog, &QDialog::accepted, parent, [edits, take] {
        FleetChoice choice;
        for (const auto& [field, edit] : edits) {
            QSettings().setValue(QString("fleet/") + field.name, edit->text());
            choice.*field.member = edit->text().trimmed().toStdString();
        }
        take(choice);
    });
    finish(*dialog, *form,
           "Give hosts, a partition or nodes. Each machine needs gpuwb of this release, and gets a health "
           "check of some seconds.",
           "Check");
}

void ask_for_name(QWidget* parent, const QString& name, const std::function<void(const QString&)>& take) {
    QDialog* dialog = make_dialog(parent, "Name the run");
    auto* form = new QFormLayout(dialog);
    QLineEdit* title = add_edit(*form, "&Title", "title", name);
    QObject::connect(dialog, &QDialog::accepted, parent, [title, take] { take(title->text().trimmed()); });
    finish(*dialog, *form, "It is written into the run's file, and heads its reports and slides.", "Save");
}

void ask_to_confirm(QWidget* parent, const QString& verb, const QString& question,
                    const std::function<void()>& act) {
    QDialog* dialog = make_dialog(parent, verb);
    auto* form = new QFormLayout(dialog);
    form->addRow(make_label(question, "strong"));
    QObject::connect(dialog, &QDialog::accepted, parent, act);
    QPushButton* accept = finish(*dialog, *form, "", verb);
    accept->setAutoDefault(false);
    QPushButton* cancel = dialog->findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Cancel);
    cancel->setDefault(true);
    cancel->setFocus();
}

void show_help(QWidget* parent) {
    constexpr auto keys = std::to_array<std::array<const char*, 2>>(
        {{"Read a point or a sensor", "Hover over it"},
         {"Zoom, pan, reset a plot", "Wheel, drag, double-click; or + and -, the arrows, 0"},
         {"Hide or show curves", "Click their entry in the legend"},
         {"Copy or save a plot", "Right-click, or the Menu key"},
         {"Copy table rows", "Ctrl+C"},
         {"Compare sessions", "Drop their files on the window"},
         {"Turn the slides", "Arrows, Space, Home, End; S chooses slides, R replays, Esc leaves"}});
    QDialog* dialog = make_dialog(parent, "Keys and version");
    dialog->setObjectName("help");
    auto* form = new QFormLayout(dialog);
    form->addRow(make_label("GPU Workbench " + qt(product_version()), "title"));
    for (const auto& [what, how] : keys) {
        form->addRow(what, make_label(how, "muted"));
    }
    form->addRow(make_label("gpuwb does the same in a terminal; see gpuwb --help. This window uses Qt, and "
                            "QCustomPlot under the GNU GPL, version 3 or later.",
                            "muted"));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    form->addRow(buttons);
    dialog->show();
}

} // namespace gpuwb::ui
