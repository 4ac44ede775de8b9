#include "backends/cuda/tracer/call_kinds.hpp"

namespace gpuwb::cuda::tracer {
namespace {

using Kind = OperationKind;

/// How the names begin, after the runtime's "cuda" or the driver's "cu".
constexpr auto beginnings = std::to_array<std::pair<std::string_view, Kind>>({
    {"Init", Kind::context},
    {"CtxCreate", Kind::context},
    {"DevicePrimaryCtxRetain", Kind::context},
    {"ModuleLoad", Kind::load},
    {"LibraryLoad", Kind::load},
    {"LinkAdd", Kind::build},
    {"LinkComplete", Kind::build},
    {"GraphInstantiate", Kind::build},
    {"Malloc", Kind::allocate},
    {"HostAlloc", Kind::allocate},
    {"HostRegister", Kind::allocate},
    {"MemAlloc", Kind::allocate},
    {"MemHostAlloc", Kind::allocate},
    {"MemHostRegister", Kind::allocate},
    {"MemCreate", Kind::allocate},
    {"MemMap", Kind::allocate},
    {"MemSetAccess", Kind::allocate},
    {"ArrayCreate", Kind::allocate},
    {"Array3DCreate", Kind::allocate},
    {"Free", Kind::release},
    {"HostUnregister", Kind::release},
    {"MemFree", Kind::release},
    {"MemHostUnregister", Kind::release},
    {"MemRelease", Kind::release},
    {"MemUnmap", Kind::release},
    {"ArrayDestroy", Kind::release},
    {"Launch", Kind::launch},
    {"GraphLaunch", Kind::launch},
    {"Memset", Kind::launch},
    {"Memcpy", Kind::copy},
    {"CtxSynchronize", Kind::wait},
    {"DeviceSynchronize", Kind::wait},
    {"ThreadSynchronize", Kind::wait},
    {"StreamSynchronize", Kind::wait},
    {"EventSynchronize", Kind::wait},
});

} // namespace

std::string_view plain_name(std::string_view name) {
    return name.substr(0, name.find('_'));
}

std::optional<OperationKind> kind_of_call(std::string_view plain) {
    plain.remove_prefix(plain.starts_with("cuda") ? 4 : plain.starts_with("cu") ? 2 : plain.size());
    if (plain == "LaunchHostFunc") { // it gives the GPU no work
        return std::nullopt;
    }
    for (const auto& [beginning, kind] : beginnings) {
        if (plain.starts_with(beginning)) {
            return kind;
        }
    }
    return std::nullopt;
}

} // namespace gpuwb::cuda::tracer
