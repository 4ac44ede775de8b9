#pragma once

#include "backends/api/backend.hpp"

namespace gpuwb {

constexpr const char* build_id = GPUWB_BUILD_ID;

/// There is no stable plugin ABI: the loader calls `create` only if `build_id` is its own.
struct Plugin {
    const char* build_id;
    std::unique_ptr<Backend> (*create)();
};

template <class ConcreteBackend>
constexpr Plugin plugin_of{build_id,
                           []() -> std::unique_ptr<Backend> { return std::make_unique<ConcreteBackend>(); }};

} // namespace gpuwb

/// The one entry point of a plugin.
extern "C" const gpuwb::Plugin* gpuwb_plugin();
