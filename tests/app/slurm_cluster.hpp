#pragma once

#include "core/system/process.hpp"
#include "tests/support/system.hpp"

namespace gpuwb::test {

/// A real Slurm, in namespaces of its own; see slurm_cluster.sh. The partition "gpu" has n1 to n4 and n6,
/// which is down, and "spare" has n1 and n5. Only n1 declares GPUs. The commands in `bin()` know only this
/// cluster.
class SlurmCluster {
public:
    /// Whether this user may make the namespaces.
    static bool can_start();

    SlurmCluster();
    SlurmCluster(const SlurmCluster&) = delete;
    SlurmCluster& operator=(const SlurmCluster&) = delete;
    ~SlurmCluster();

    [[nodiscard]] std::string bin() const { return folder_ / "bin"; }
    /// Jobs on the node get this NAME=VALUE.
    void set_on(const std::string& node, const std::string& variable) const;
    /// Gives the whole node to a job that never ends.
    void occupy(const std::string& node) const;
    /// gpuwb's jobs that wait or run, as "n1 RUNNING", in order.
    [[nodiscard]] std::vector<std::string> jobs() const;
    /// Runs one of Slurm's commands, and gives its output.
    [[nodiscard]] std::string ask(std::vector<std::string> command) const;

private:
    Scratch folder_;
    Process daemons_;
};

} // namespace gpuwb::test
