#pragma once

#include "core/model/errors.hpp"
#include "core/system/process.hpp"
#include "core/worker/protocol.hpp"
#include "core/worker/supervisor.hpp"
#include "core/worker/watchdog.hpp"

namespace gpuwb {

/// The other machine cannot be reached, or no longer.
struct Unreachable : InputError {
    Unreachable(const std::string& why, const std::string& what_to_do,
                const Cause& how = {CauseKind::link_lost})
        : InputError(why + ". " + what_to_do), reason(why), remedy(what_to_do), cause(how) {}

    std::runtime_error reason; // as exceptions, which copy without throwing
    std::runtime_error remedy;
    Cause cause;
};

/// One connection to the supervisor's remote machine, where a relay (relay_job.hpp) supervises the workers.
/// Use it on one thread.
class RemoteLink {
public:
    /// Starts ssh or the launcher. Throws InputError.
    RemoteLink(const Supervisor& supervisor, std::stop_token stop);
    RemoteLink(const RemoteLink&) = delete;
    RemoteLink& operator=(const RemoteLink&) = delete;
    ~RemoteLink();

    /// Waits for the relay and, if it is to measure, for that machine's lock. Empty after a stop. Throws
    /// InputError.
    Inventory survey(bool measures);
    /// Known after the survey.
    [[nodiscard]] const HostInfo& host() const { return host_; }

    /// Emits results, telemetry and RunEnded. If the link is lost, the point in hand fails and the later ones
    /// are cancelled, or in a rerun left as they were.
    void measure(const Plan& plan, bool rerun, const Supervisor::Emit& emit);

private:
    bool await_hello();
    void read_hello(const std::string& line);
    std::optional<std::string> read_line();
    std::optional<Message> next();
    [[nodiscard]] Unreachable lost(const std::string& how, const Cause& cause = {CauseKind::link_lost}) const;

    const Supervisor* supervisor_;
    Remote remote_;
    std::stop_token stop_;
    std::optional<Process> process_;
    HostInfo host_;
    Stopwatch since_heartbeat_;
    std::optional<Stopwatch> since_stop_;
    std::size_t early_heartbeats_ = 0; ///< Before the greeting.
    bool greeted_ = false;
    bool done_ = false;
};

} // namespace gpuwb
