#pragma once

#include "core/model/session.hpp"

#include <QStringList>

// The example sessions are compiled into the program. Wherever the window takes a path, it takes theirs.
namespace gpuwb::ui {

struct Example {
    QString path;
    QString title;
};

/// Reads them all, so it is not for the GUI thread.
std::vector<Example> list_examples();
/// The two sessions of the demo, with the baseline first.
QStringList demo_examples();
/// The sessions of a constructed fleet, in which one machine also has a history.
QStringList fleet_examples();
constexpr const char* demo_title = "The demo: H100 or H200, and why?";
constexpr const char* example_fleet_title = "A fleet with one slow machine (constructed)";
bool is_example(const QString& path);
/// A session file or an example. Throws InputError.
Session read_session(const QString& path);

} // namespace gpuwb::ui
