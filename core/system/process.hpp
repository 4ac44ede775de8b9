#pragma once

#include "core/system/descriptor.hpp"

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

namespace gpuwb {

/// A child process whose standard streams are ours. It has a process group of its own, so that a terminal's
/// Ctrl-C reaches only us, and so that whatever it starts ends with it.
class Process {
public:
    /// Starts `command` with no shell, and queues `input` for it. Its standard input then stays open for as
    /// long as this process lives. Throws std::system_error.
    Process(const std::vector<std::string>& command, std::string input);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    /// Queues more input, which goes out during `read_line`.
    void send(std::string_view input) { unsent_ += input; }

    /// The next line of standard output, or nothing if none came within `patience` or the output has ended.
    std::optional<std::string> read_line(std::chrono::milliseconds patience);
    [[nodiscard]] bool output_ended() const { return !output_; }

    /// Kills the process unless it ends by itself within `grace`, and says how it ended: "exit code 3",
    /// "Aborted".
    std::string end(std::chrono::milliseconds grace = {});

    /// The last few thousand bytes of standard error.
    [[nodiscard]] const std::string& error_tail() const { return error_tail_; }

private:
    void exchange(std::chrono::milliseconds patience);
    std::optional<std::string> take_line();

    int pid_ = -1;
    Descriptor input_;
    Descriptor output_;
    Descriptor errors_;
    std::string unsent_;
    std::string received_;
    std::size_t searched_ = 0; ///< `received_` has no line end before this.
    std::string error_tail_;
};

/// From now on, children get the environment as it is at this moment. Call it before a driver is loaded: an
/// OpenCL loader cuts the list in OCL_ICD_FILENAMES short as it reads it.
void keep_environment_for_children();

/// The child's side. Standard output is pointed at standard error, and the descriptor returned is the only
/// way to the real one, so a driver that prints cannot get into the protocol.
Descriptor take_standard_output();

/// Reads the first line of standard input; later ones go to `on_line`, on another thread. Once that input
/// ends, which means that the parent is gone, this process exits at once, whatever its other threads are
/// doing.
std::string read_line_and_follow_parent(std::function<void(std::string_view)> on_line);

/// Gives this process the name that process lists show, and has the system end it after `most_s`.
void name_and_limit_process(const std::string& name, unsigned most_s);

} // namespace gpuwb
