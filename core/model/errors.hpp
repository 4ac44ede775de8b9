#pragma once

#include <stdexcept>

namespace gpuwb {

/// What the user typed or opened cannot be used. The message names the cause and the valid choices.
struct InputError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

} // namespace gpuwb
