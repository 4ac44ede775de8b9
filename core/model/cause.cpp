#include "core/model/cause.hpp"

#include "core/model/text.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

std::string_view text_of(CauseKind kind) {
    switch (kind) {
    case CauseKind::unknown:
        break;
    case CauseKind::not_reached:
        return "the run ended first";
    case CauseKind::stopped:
        return "the run was stopped first";
    case CauseKind::killed:
        return "the program was killed, or the machine stopped, first";
    case CauseKind::link_lost:
        return "the link to the measuring machine was lost";
    case CauseKind::device_memory:
        return "the device has too little memory for it";
    case CauseKind::host_memory:
        return "the host has too little free memory";
    case CauseKind::unsupported:
        return "the device or its API cannot run it";
    case CauseKind::wrong_result:
        return "the device's output differs from the host's reference";
    case CauseKind::crash:
        return "the worker process crashed or was killed";
    case CauseKind::hang:
        return "the driver made no progress";
    case CauseKind::driver_error:
        return "the driver reported an error";
    case CauseKind::not_opened:
        return "the device could not be opened";
    case CauseKind::device_held:
        return "the device takes one process at a time, and another holds it";
    case CauseKind::broken_timer:
        return "the device's timer gives impossible times";
    case CauseKind::load_failed:
        return "the test's own load could not run";
    case CauseKind::worker_failed:
        return "the worker process could not be started or understood";
    case CauseKind::no_plugin:
        return "the plugin is missing or cannot be loaded";
    case CauseKind::no_device:
        return "a driver is missing, is too old or shows no device";
    case CauseKind::driver_disabled:
        return "a driver is installed, but not enabled for any GPU";
    case CauseKind::gpu_not_offered:
        return "the machine has a GPU that no driver offers";
    case CauseKind::too_slow:
        return "one launch would last long enough to risk a reset of the device";
    case CauseKind::no_peer:
        return "it takes a second card, and the run has none";
    case CauseKind::no_peer_access:
        return "the driver allows no direct access between the two cards";
    }
    return "an error occurred, of a kind that was not recorded";
}

} // namespace

std::string describe(const Cause& cause) {
    std::vector<std::string> details;
    if (cause.signal) {
        details.push_back(fmt::format("signal {}", *cause.signal));
    }
    if (cause.exit_code) {
        details.push_back(fmt::format("exit code {}", *cause.exit_code));
    }
    if (cause.driver_code) {
        details.push_back(fmt::format("error code {}", *cause.driver_code));
    }
    if (cause.waited_s) {
        details.push_back(fmt::format("after {:g} s", *cause.waited_s));
    }
    const std::string text(text_of(cause.kind));
    return details.empty() ? text : text + " (" + join(details) + ")";
}

} // namespace gpuwb
