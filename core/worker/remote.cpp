#include "core/worker/remote.hpp"

#include "core/model/errors.hpp"
#include "core/model/text.hpp"
#include "core/system/process.hpp"
#include "core/worker/supervisor.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

/// As the host's shell must read it.
std::string quoted_program(const std::string& program) {
    return program.starts_with("~/") ? "~/" + shell_words({program.substr(2)}) : shell_words({program});
}

std::vector<std::string> ssh_command(const std::string& host, const std::string& program) {
    // ssh puts the name into the shell commands of ProxyCommand and Match exec.
    if (host.starts_with('-') || printable(host) != host ||
        host.find_first_of(" '\"`$\\;&|<>(){}") != std::string::npos) {
        throw InputError(
            fmt::format("'{}' is not a host; give NAME, USER@NAME or ssh://USER@NAME:PORT, and put "
                        "ssh's options in ~/.ssh/config",
                        host));
    }
    // These set aside only what suits a login and would spoil a pipe. Keys and host-key checks are the
    // user's.
    return {"ssh",
            "-T",
            "-oBatchMode=yes",
            "-oClearAllForwardings=yes",
            "-oControlMaster=no",
            "-oRemoteCommand=none",
            "--",
            host,
            quoted_program(program.empty() ? "gpuwb" : program) + " worker"};
}

} // namespace

std::vector<std::string> Remote::command() const {
    if (!host.empty() && !via.empty()) {
        throw InputError(fmt::format("give a host or a launcher, not both; one launcher can do both, as in "
                                     "--via \"ssh {} {}\" --remote-gpuwb gpuwb",
                                     host, via));
    }
    if (program.starts_with('-')) {
        throw InputError(fmt::format("'{}' is not the path of a program", program));
    }
    if (!host.empty()) {
        return ssh_command(host, program);
    }
    std::vector<std::string> words = split_command(via);
    if (words.empty()) {
        throw InputError("the host or launcher is empty");
    }
    words.insert(words.end(), {program.empty() ? Supervisor::local_worker().front() : program, "worker"});
    return words;
}

} // namespace gpuwb
