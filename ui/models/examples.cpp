#include "ui/models/examples.hpp"

#include "core/model/errors.hpp"
#include "core/storage/session_file.hpp"

#include <QDir>

namespace gpuwb::ui {
namespace {

constexpr const char* folder = ":/examples/";

} // namespace

std::vector<Example> list_examples() {
    std::vector<Example> examples;
    for (const QString& name : QDir(folder).entryList(QDir::Files, QDir::Name)) {
        examples.push_back({folder + name, QString::fromStdString(read_session(folder + name).title)});
    }
    return examples;
}

bool is_example(const QString& path) {
    return path.startsWith(folder);
}

Session read_session(const QString& path) {
    if (!is_example(path)) {
        return load_session(path.toStdString());
    }
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly)) {
        throw InputError("this release has no example " + path.toStdString());
    }
    return decode_session(file.readAll().toStdString(), path.toStdString());
}

} // namespace gpuwb::ui
