#pragma once

#include "core/model/names.hpp"

#include <cstdint>
#include <stdexcept>

namespace gpuwb {

/// Why a point has no figure, or a backend no device.
enum class CauseKind {
    unknown,     ///< An error of which nothing more was recorded.
    not_reached, ///< The run ended before the point, and why was not recorded.
    stopped,     ///< By the user.
    killed,      ///< The program or the machine died, and the run was recovered from its journal.
    link_lost,   ///< To the machine that was measuring.
    device_memory,
    host_memory,
    unsupported, ///< By the API or the device, at any size.
    wrong_result,
    crash,
    hang,
    driver_error,
    not_opened,  ///< The device was listed, and could not be opened.
    device_held, ///< It serves one process at a time, and another has it.
    broken_timer,
    load_failed,     ///< The load that a test starts beside its point could not run.
    worker_failed,   ///< The worker process could not be started or understood.
    no_plugin,       ///< A backend's plugin is missing, or cannot be loaded.
    no_device,       ///< A backend's driver is missing or too old, or shows none.
    driver_disabled, ///< A driver is installed, and offers GPUs only when it is told to.
    gpu_not_offered, ///< The system has a GPU that an API, or every API, leaves out.
    too_slow,        ///< One launch would last long enough for the system to reset the device.
    no_peer,         ///< The point takes a second card, and the run has none.
    no_peer_access   ///< The driver lets neither of two cards reach the other's memory.
};
constexpr auto names(CauseKind /*tag*/) {
    return std::to_array<std::string_view>(
        {"unknown",         "not-reached",   "stopped",      "killed",
         "link-lost",       "device-memory", "host-memory",  "unsupported",
         "wrong-result",    "crash",         "hang",         "driver-error",
         "not-opened",      "device-held",   "broken-timer", "load-failed",
         "worker-failed",   "no-plugin",     "no-device",    "driver-disabled",
         "gpu-not-offered", "too-slow",      "no-peer",      "no-peer-access"});
}

/// What went wrong, with the numbers that are known. It holds no text, so it can be shared with anyone.
struct Cause {
    CauseKind kind = CauseKind::unknown;
    std::optional<std::uint64_t> signal;     ///< That ended the worker, ssh or the launcher.
    std::optional<std::uint64_t> exit_code;  ///< Of that process, if it exited by itself.
    std::optional<std::int64_t> driver_code; ///< The error code of the API or its library.
    std::optional<double> waited_s;          ///< Before giving up.

    bool operator==(const Cause&) const = default;
};

/// In the words of an error message: "the worker process crashed (signal 6)".
std::string describe(const Cause& cause);

/// An error whose cause is known. The message may quote a driver or a path.
struct Failure : std::runtime_error {
    Failure(const std::string& message, const Cause& why) : std::runtime_error(message), cause(why) {}

    Cause cause;
};

} // namespace gpuwb
