#pragma once

#include <string>
#include <vector>

namespace gpuwb {

/// How to reach another machine. It comes from the user alone, never from a session's file.
struct Remote {
    std::string host; ///< An OpenSSH destination,
    std::string via;  ///< or a launcher that runs the words after its own, such as "srun --gpus=1".
    /// Where gpuwb is there. If empty: on a host's PATH, and for a launcher where it is here.
    std::string program;
    std::string label; ///< For messages, in place of a launcher that the user did not type.

    /// The host or the launcher, for messages.
    [[nodiscard]] const std::string& name() const {
        return !label.empty() ? label : host.empty() ? via : host;
    }

    /// What starts the worker there. Throws InputError, so it also checks what the user has typed.
    [[nodiscard]] std::vector<std::string> command() const;

    bool operator==(const Remote&) const = default;
};

/// Remote's `program`, quoted for the shell of a host. A leading ~/ is left for that shell to expand.
std::string program_for_login_shell(const std::string& program);

/// The words that run a command on the host, and never ask for anything. Throws InputError.
std::vector<std::string> ssh_to(const std::string& host);

} // namespace gpuwb
