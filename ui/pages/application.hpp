#pragma once

namespace gpuwb::ui {

/// Names the application for its settings, and adds the bundled font on a machine that has none.
/// Call once the QApplication exists.
void set_up_application();

} // namespace gpuwb::ui
