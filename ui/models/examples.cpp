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
    return examples;
}

bool is_example(const QString& path) {
    return path.startsWith(folder);
}

Session read_session(const QString& path) {
    return is_example(path) ? decode_session(contents_of(path).toStdString(), path.toStdString())
                            : load_session(path.toStdString());
}

} // namespace gpuwb::ui
