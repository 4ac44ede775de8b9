// A plugin left over from another build. Calling its factory would crash.
#include "backends/api/plugin.hpp"

const gpuwb::Plugin* gpuwb_plugin() {
    static constexpr gpuwb::Plugin plugin{"0.0.1+old", nullptr};
    return &plugin;
}
