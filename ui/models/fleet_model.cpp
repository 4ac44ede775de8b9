#include "ui/models/fleet_model.hpp"

#include "ui/models/examples.hpp"

namespace gpuwb::ui {

FleetModel::FleetModel() {
    connect(&queue_, &BackgroundQueue::failed, this, &FleetModel::failed);
    connect(&queue_, &BackgroundQueue::ended, this, [this] {
        if (!busy()) {
            measuring_ = false;
            Q_EMIT progressed({});
        }
    });
}

void FleetModel::load(const QString& source, const QString& doing,
                      std::function<Digests(const std::stop_token&)> get) {
    is_history_ = false;
    queue_.start([this, source, get = std::move(get)](const std::stop_token& stop) {
        Digests digests = get(stop);
        std::vector<CardTrend> trends = trends_of(digests.cards);
        return [this, source, trends = std::move(trends), fleet = judge_fleet(std::move(digests))] {
            source_ = source;
            fleet_ = fleet;
            trends_ = trends;
            Q_EMIT changed();
        };
    });
    Q_EMIT progressed(doing);
}

void FleetModel::read_history() {
    load("Your history", "Reading your history…",
         [](const std::stop_token& stop) { return read_history_digests(stop); });
    is_history_ = true;
}

void FleetModel::read(const QStringList& paths, const QString& source) {
    load(source, "Reading the sessions…", [paths](const std::stop_token& stop) {
        std::vector<std::string> files;
        std::vector<CardDigest> examples;
        for (const QString& path : paths) {
            if (is_example(path)) {
                std::ranges::move(digest_of(read_session(path), path.toStdString()),
                                  std::back_inserter(examples));
            } else {
                files.push_back(path.toStdString());
            }
        }
        Digests digests = read_digests(files, stop);
        std::ranges::move(examples, std::back_inserter(digests.cards));
        return digests;
    });
}

void FleetModel::measure(FleetOrder order) {
    order.report = [this](const std::string& progress) {
        QMetaObject::invokeMethod(this,
                                  [this, progress] { Q_EMIT progressed(QString::fromStdString(progress)); });
    };
    measuring_ = true;
    load("The machines just checked", "Checking the machines…", [this, order](const std::stop_token& stop) {
        FleetOutcome outcome = check_fleet(order, stop);
        for (const std::string& reason : outcome.unsaved) {
            QMetaObject::invokeMethod(this,
                                      [this, reason] { Q_EMIT failed(QString::fromStdString(reason)); });
        }
        return std::move(outcome.digests);
    });
}

} // namespace gpuwb::ui
