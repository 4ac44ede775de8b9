// How the Workbench opens and saves sessions.
#include "core/model/errors.hpp"
#include "core/runner/output.hpp"
#include "core/storage/session_file.hpp"
#include "ui/models/examples.hpp"
#include "ui/models/workbench.hpp"

namespace gpuwb::ui {
namespace {

std::shared_ptr<ShownSession> read_shown(const QString& path) {
    auto shown = std::make_shared<ShownSession>(ShownSession{.session = read_session(path), .file = path});
    shown->diagnosis = diagnose(shown->session);
    return shown;
}

} // namespace

bool Workbench::has_own_file() const {
    return !file().isEmpty() && !is_example(file());
}

void Workbench::open(const QString& path) {
    end_replay();
    if (!begin(Activity::file_access)) {
        return;
    }
    start([this, path](const std::stop_token&) {
        return [this, path, opened = read_shown(path)] {
            replace_file(path);
            shown_.resize(1);
            shown_.front() = std::move(*opened);
            Q_EMIT session_replaced();
            Q_EMIT results_changed();
            Q_EMIT telemetry_changed();
            Q_EMIT file_used(path);
        };
    });
}

void Workbench::save(const QString& path) {
    if (!begin(Activity::file_access)) {
        return;
    }
    // Nothing changes the session until the activity ends, so the other thread can read it.
    start([this, path](const std::stop_token&) {
        std::optional<Notice> replaced;
        try {
            replaced = write_output(session(), path.toStdString());
        } catch (const InputError& error) {
            throw InputError(std::string("The session was not saved: ") + error.what() +
                             ". It is still in this window, and any earlier file is as it was.");
        }
        return [this, path, replaced] {
            Q_EMIT informed("Saved " + path + (replaced ? ". " + as_sentence(replaced->text) : ""));
            if (!names_a_report(path.toStdString())) {
                shown_.front().file = path;
                shown_.front().title_and_notes_in_file.reset();
                Q_EMIT file_used(path);
            }
        };
    });
}

void Workbench::set_title_and_notes(const std::string& title, const std::string& notes) {
    if (!idle()) {
        Q_EMIT failed("The title and the notes can be changed only while nothing else is under way.");
        return;
    }
    ShownSession& shown = shown_.front();
    const auto in_file = shown.title_and_notes_in_file.value_or(std::pair(session().title, session().notes));
    shown.title_and_notes_in_file = in_file;
    shown.session.title = title;
    shown.session.notes = notes;
    Q_EMIT results_changed();
    Q_EMIT state_changed();
    if (!has_own_file() || !begin(Activity::file_access)) {
        return;
    }
    start([this, in_file, path = file()](const std::stop_token&) {
        Session expected = session();
        std::tie(expected.title, expected.notes) = in_file;
        try {
            retitle_session_file(path.toStdString(), expected, session().title, session().notes);
        } catch (const InputError& error) {
            throw InputError(std::string("The change was not saved: ") + error.what() +
                             ". The session is still in this window, and Save can write it to a file.");
        }
        return [this, path] {
            shown_.front().title_and_notes_in_file.reset();
            Q_EMIT informed("Saved " + path);
            Q_EMIT file_used(path);
        };
    });
}

void Workbench::set_baseline(const QString& path) {
    baseline_reader_.start([this, path](const std::stop_token&) {
        return [this, read = path.isEmpty() ? nullptr : read_shown(path)] {
            baseline_ = read;
            Q_EMIT informed(read ? "The tests' plots now show the baseline behind their curves." : "");
            Q_EMIT results_changed();
            Q_EMIT state_changed();
        };
    });
}

} // namespace gpuwb::ui
