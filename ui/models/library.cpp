#include "ui/models/library.hpp"

#include "core/storage/session_file.hpp"

#include <QSettings>

namespace gpuwb::ui {

Library::Library() {
    connect(&reader_, &BackgroundQueue::failed, this, &Library::failed);
    reader_.start([this](const std::stop_token&) {
        return [this, found = list_examples()] {
            examples_ = found;
            Q_EMIT examples_changed();
        };
    });
    read_history();
}

void Library::read_history() {
    reader_.start([this](const std::stop_token& stop) {
        return [this, entries = list_history(stop)] { take_history(entries); };
    });
}

void Library::retitle(const HistoryEntry& entry, const std::string& title) {
    reader_.start([file = entry.file, title](const std::stop_token&) {
        const Session session = load_session(file);
        retitle_session_file(file, session, title, session.notes);
        return [] {};
    });
    read_history();
}

void Library::remove(const std::vector<HistoryEntry>& entries) {
    reader_.start([entries](const std::stop_token&) {
        std::ranges::for_each(entries, delete_from_history);
        return [] {};
    });
    read_history();
}

void Library::take_history(std::vector<HistoryEntry> entries) {
    QStringList files;
    for (const HistoryEntry& entry : entries) {
        if (entry.recovered) {
            files << QString::fromStdString(entry.file);
        }
    }
    history_ = std::move(entries);
    Q_EMIT history_changed();

    const QStringList known = QSettings().value("recovered").toStringList();
    if (std::ranges::any_of(files, [&](const QString& file) { return !known.contains(file); })) {
        QSettings().setValue("recovered", files);
        Q_EMIT recovered(
            "A run or a watch was cut off before it ended. What it had measured is recovered, in History.");
    }
}

QStringList Library::recent_files() {
    return QSettings().value("recent").toStringList();
}

void Library::note_recent(const QString& path) {
    constexpr int most_files = 8;
    if (!is_example(path)) {
        QStringList files = recent_files();
        files.removeAll(path);
        files.prepend(path);
        QSettings().setValue("recent", QStringList(files.mid(0, most_files)));
    }
}

} // namespace gpuwb::ui
