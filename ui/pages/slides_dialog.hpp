#pragma once

#include "ui/models/deck.hpp"

class QDialog;
class QWidget;

namespace gpuwb::ui {

/// Opens a dialog in which the presenter gives the deck a title, chooses and orders its slides, and exports
/// it. The choices are kept however it is closed. `verb` is on the button that accepts it.
QDialog& ask_for_slides(QWidget* parent, const Deck& deck, const QString& verb);

} // namespace gpuwb::ui
