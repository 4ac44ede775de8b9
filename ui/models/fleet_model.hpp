#pragma once

#include "core/fleet/fleet.hpp"
#include "core/fleet/fleet_check.hpp"
#include "core/fleet/trend.hpp"
#include "ui/models/background_queue.hpp"

#include <QStringList>

namespace gpuwb::ui {

/// Many sessions as a fleet, and as each card's trend. They are read or measured on another thread.
class FleetModel : public QObject {
    Q_OBJECT

public:
    FleetModel();

    void read_history();
    /// Session files, folders of them, or the examples.
    void read(const QStringList& paths, const QString& source);
    void measure(FleetOrder order);
    /// A check then reports what it has so far.
    void stop() { queue_.stop(); }

    [[nodiscard]] bool busy() const { return queue_.busy(); }
    [[nodiscard]] bool measuring() const { return measuring_ && busy(); }
    /// Where the sessions are from, for the user; empty before any were read.
    [[nodiscard]] const QString& source() const { return source_; }
    [[nodiscard]] bool is_history() const { return is_history_; }
    [[nodiscard]] const Fleet& fleet() const { return fleet_; }
    [[nodiscard]] const std::vector<CardTrend>& trends() const { return trends_; }

Q_SIGNALS:
    void changed();
    /// What is under way; empty once nothing is.
    void progressed(const QString& message);
    void failed(const QString& message);

private:
    void load(const QString& source, const QString& doing,
              std::function<Digests(const std::stop_token&)> get);

    QString source_;
    bool is_history_ = false;
    bool measuring_ = false;
    Fleet fleet_;
    std::vector<CardTrend> trends_;
    BackgroundQueue queue_;
};

} // namespace gpuwb::ui
