#pragma once

#include "core/model/session.hpp"

class QLayout;

namespace gpuwb::ui {

/// A card for the host's readings and one for each GPU's, over the session's watch.
QLayout* readings_cards(const Session& session, int columns);

} // namespace gpuwb::ui
