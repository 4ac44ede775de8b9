#pragma once

namespace gpuwb::ui {

enum class Scheme { system, light, dark };

/// The scheme that the user last chose.
Scheme saved_scheme();
/// Gives the application the scheme's palette, and remembers the choice.
void choose_scheme(Scheme scheme);

} // namespace gpuwb::ui
