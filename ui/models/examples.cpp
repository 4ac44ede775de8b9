#include "ui/models/examples.hpp"

#include "core/model/errors.hpp"
#include "core/storage/session_file.hpp"

#include <QDir>

namespace gpuwb::ui {
namespace {

constexpr const char* folder = ":/examples/";

QByteArray contents_of(const QString& path) {
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly)) {
        throw InputError("this release has no example " + path.toStdString());
    }
    return file.readAll();
}

} // namespace

std::vector<Example> list_examples() {
    std::vector<Example> examples;
    for (const QString& name : QDir(folder).entryList({"*.gpuwb"}, QDir::Files, QDir::Name)) {
        examples.push_back({folder + name, QString(contents_of(folder + name + ".title")).trimmed()});
    }
    // The demo's come first, and those of a CPU last.
    std::ranges::stable_sort(examples, {}, [](const Example& example) {
        return demo_examples().contains(example.path) ? 0 : example.path.contains("cpu") ? 2 : 1;
    });
    return examples;
}

QStringList demo_examples() {
    return {QString(folder) + "h100.gpuwb", QString(folder) + "h200.gpuwb"};
}

QStringList fleet_examples() {
    QStringList paths;
    for (const QFileInfo& file : QDir(QString(folder) + "fleet").entryInfoList(QDir::Files)) {
        paths << file.filePath();
    }
    return paths;
}

bool is_example(const QString& path) {
    return path.startsWith(folder);
}

Session read_session(const QString& path) {
    return is_example(path) ? decode_session(contents_of(path).toStdString(), path.toStdString())
                            : load_session(path.toStdString());
}

} // namespace gpuwb::ui
