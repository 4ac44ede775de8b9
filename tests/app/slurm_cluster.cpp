#include "tests/app/slurm_cluster.hpp"

#include "core/model/text.hpp"

namespace gpuwb::test {
namespace {

std::vector<std::string> in_namespaces(const std::vector<std::string>& command) {
    std::vector<std::string> words{"unshare", "--net", "--uts", "--pid", "--mount-proc", "--kill-child"};
    words.insert(words.end(), command.begin(), command.end());
    return words;
}

} // namespace

bool SlurmCluster::can_start() {
    return run_program(in_namespaces({"true"})).ending == "exit code 0";
}

SlurmCluster::SlurmCluster()
    : daemons_(in_namespaces({"sh", source_folder() / "tests/app/slurm_cluster.sh", folder_.path()}), "") {
    while (daemons_.read_line(std::chrono::milliseconds(100)) != "ready") {
        if (daemons_.output_ended()) {
            throw std::runtime_error("Slurm did not start: " + daemons_.error_tail());
        }
    }
    // Started from within a job of a real cluster, they must not take that job for theirs.
    for (const std::string name : {"sinfo", "srun", "salloc", "squeue", "scontrol"}) {
        folder_.write("bin/" + name, "#!/bin/sh\nunset SLURM_JOB_ID SLURM_JOBID\nexec " +
                                         shell_words({"env", "SLURM_CONF=" + folder_ / "slurm.conf",
                                                      "nsenter", "--net", "--uts", "--target",
                                                      std::to_string(daemons_.id()), "/usr/bin/" + name}) +
                                         " \"$@\"\n");
        std::filesystem::permissions(folder_ / ("bin/" + name), std::filesystem::perms::owner_all);
    }
}

// Its first process ends last, so nothing writes to the folder once this returns.
SlurmCluster::~SlurmCluster() {
    daemons_.send("stop\n");
    daemons_.read_line({});
    daemons_.end(std::chrono::seconds(10));
}

void SlurmCluster::set_on(const std::string& node, const std::string& variable) const {
    folder_.write("exports-" + node, "export " + variable + "\n");
}

void SlurmCluster::occupy(const std::string& node) const {
    std::ignore = ask({"salloc", "--no-shell", "--exclusive", "--nodelist=" + node});
}

std::vector<std::string> SlurmCluster::jobs() const {
    std::vector<std::string> jobs =
        split(ask({"squeue", "--noheader", "--name=gpuwb-fleet", "--format=%n %T"}), '\n');
    std::erase(jobs, "");
    std::ranges::sort(jobs);
    return jobs;
}

std::string SlurmCluster::ask(std::vector<std::string> command) const {
    command.front() = bin() + "/" + command.front();
    const Outcome outcome = run_program(command);
    if (outcome.ending != "exit code 0") {
        throw std::runtime_error(command.front() + " failed: " + outcome.err);
    }
    return outcome.out;
}

} // namespace gpuwb::test
