#pragma once

#include "core/storage/history.hpp"
#include "ui/models/background_queue.hpp"
#include "ui/models/examples.hpp"

#include <QStringList>

namespace gpuwb::ui {

/// The sessions that the user can get at without looking for a file: examples, kept runs and recent files.
class Library : public QObject {
    Q_OBJECT

public:
    /// Starts reading the examples and the history.
    Library();

    [[nodiscard]] const std::vector<Example>& examples() const { return examples_; }
    [[nodiscard]] const std::vector<HistoryEntry>& history() const { return history_; }
    void read_history();
    /// Both read the history again.
    void retitle(const HistoryEntry& entry, const std::string& title);
    void remove(const std::vector<HistoryEntry>& entries);

    /// The latest first. They outlast the program.
    [[nodiscard]] static QStringList recent_files();
    static void note_recent(const QString& path);

Q_SIGNALS:
    void examples_changed();
    void history_changed();
    /// A run that never ended has been rebuilt from its journal. Said once for each.
    void recovered(const QString& message);
    void failed(const QString& message);

private:
    void take_history(std::vector<HistoryEntry> entries);

    std::vector<Example> examples_;
    std::vector<HistoryEntry> history_;
    BackgroundQueue reader_;
};

} // namespace gpuwb::ui
