#include "core/fleet/machines.hpp"

#include "core/fleet/host_list.hpp"
#include "core/model/errors.hpp"
#include "core/model/text.hpp"
#include "core/system/process.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <map>

namespace gpuwb {
namespace {

using namespace std::chrono_literals;

constexpr double longest_answer_s = 60;
/// One for the timing thread, one for the sensors, and two for verifying.
constexpr std::uint64_t wanted_cpus = 4;

/// One line of sinfo's.
struct Node {
    std::string name;
    std::string state;
    std::string partition;
    std::uint64_t cpus = 1;
    std::uint64_t gpus = 0;
    std::string reason;
};
constexpr const char* node_format = "%N|%T|%P|%c|%G|%E";

std::uint64_t number_in(std::string_view text) {
    std::uint64_t number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

/// Of "gpu:h100:8(S:0,1),shard:16".
std::uint64_t gpus_in(const std::string& resources) {
    std::uint64_t gpus = 0;
    for (const std::string& resource : split(resources, ',')) {
        const std::vector<std::string> parts = split(resource.substr(0, resource.find('(')), ':');
        gpus += parts.front() == "gpu" ? std::max<std::uint64_t>(1, number_in(parts.back())) : 0;
    }
    return gpus;
}

/// ssh joins its words for the host's shell.
std::vector<std::string> on_login_host(const FleetChoice& choice, std::vector<std::string> words) {
    if (choice.login.empty()) {
        return words;
    }
    std::vector<std::string> command = ssh_to(choice.login);
    for (const std::string& word : words) {
        command.push_back(shell_words({word}));
    }
    return command;
}

std::vector<std::string> lines_from_sinfo(const FleetChoice& choice, const std::stop_token& stop) {
    std::vector<std::string> words{"sinfo", "--noheader", "--Node", std::string("--format=") + node_format};
    if (!choice.partition.empty()) {
        words.push_back("--partition=" + choice.partition);
    }
    try {
        Process sinfo(on_login_host(choice, words), "", Process::Kind::launcher);
        std::vector<std::string> lines;
        for (const Stopwatch waited; !stop.stop_requested() && waited.seconds() < longest_answer_s;) {
            if (auto line = sinfo.read_line(50ms)) {
                lines.push_back(std::move(*line));
            } else if (sinfo.output_ended()) {
                break;
            }
        }
        if (const ExitStatus ending = sinfo.end(500ms); !ending.exited_with(0) && !stop.stop_requested()) {
            throw InputError(fmt::format("Slurm's sinfo gave no list of nodes ({}): {}", describe(ending),
                                         sinfo.last_error_line()));
        }
        return lines;
    } catch (const std::system_error& error) {
        throw InputError(fmt::format("{}; away from the cluster, name its login host", error.what()));
    }
}

/// By name. A node of several partitions gets the default one, if it is in that.
std::map<std::string, Node> nodes_in(const std::vector<std::string>& lines) {
    std::map<std::string, Node> nodes;
    for (const std::string& line : lines) {
        std::vector<std::string> parts = split(line, '|');
        if (parts.size() < 6 || parts[0].empty()) { // a login's banner
            continue;
        }
        const bool is_default = std::erase(parts[2], '*') > 0;
        if (is_default || !nodes.contains(parts[0])) {
            nodes[parts[0]] = {.name = parts[0],
                               .state = parts[1],
                               .partition = parts[2],
                               .cpus = std::max<std::uint64_t>(1, number_in(parts[3])),
                               .gpus = gpus_in(parts[4]),
                               .reason = printable(join(std::vector(parts.begin() + 5, parts.end()), " | "))};
        }
    }
    return nodes;
}

/// A star marks a node that does not answer.
bool is_out_of_service(const std::string& state) {
    return state.ends_with('*') ||
           std::ranges::any_of(std::array{"down", "drain", "fail", "inval", "future", "maint", "unknown"},
                               [&](const char* start) { return state.starts_with(start); });
}

Remote remote_for(const Node& node, const FleetChoice& choice) {
    const std::vector<std::string> options = split_command(choice.srun_options);
    std::vector<std::string> words{"srun",
                                   "--job-name=gpuwb-fleet",
                                   "--nodes=1",
                                   "--ntasks=1",
                                   "--nodelist=" + node.name,
                                   "--partition=" + node.partition,
                                   fmt::format("--cpus-per-task={}", std::min(node.cpus, wanted_cpus)),
                                   fmt::format("--time={:.0f}", std::ceil(choice.time_limit_s / 60) + 1)};
    const bool user_asks_for_gpus = std::ranges::any_of(options, [](const std::string& option) {
        return option.starts_with("--gres") || option.starts_with("--gpus") || option.starts_with("-G");
    });
    if (node.gpus > 0 && !user_asks_for_gpus) {
        words.push_back(fmt::format("--gres=gpu:{}", node.gpus));
    }
    words.insert(words.end(), options.begin(), options.end());
    words.emplace_back("env"); // whose exit code, unlike srun's own, tells that gpuwb is missing
    return {.via = shell_words(on_login_host(choice, words)),
            .program = choice.login.empty() ? choice.program : program_for_login_shell(choice.program),
            .label = "Slurm's node " + node.name};
}

void add_slurm_nodes(const FleetChoice& choice, const std::stop_token& stop, FleetMachines& machines) {
    std::vector<std::string> names = hosts_in(choice.nodes);
    const std::map<std::string, Node> known = nodes_in(lines_from_sinfo(choice, stop));
    if (known.empty() && !stop.stop_requested()) {
        throw InputError(
            choice.partition.empty()
                ? "Slurm has no nodes"
                : fmt::format("Slurm has no node in a partition '{}'; sinfo lists them", choice.partition));
    }
    if (choice.nodes.empty()) {
        std::ranges::transform(known, std::back_inserter(names), [](const auto& node) { return node.first; });
    }
    std::vector<FleetMachine> busy;
    for (const std::string& name : names) {
        const auto found = known.find(name);
        if (found == known.end()) {
            machines.absent.push_back({name, Absence::not_measured,
                                       choice.partition.empty()
                                           ? "Slurm has no such node"
                                           : "Slurm has no such node in that partition"});
        } else if (const Node& node = found->second; is_out_of_service(node.state)) {
            machines.absent.push_back({name, Absence::down,
                                       fmt::format("Slurm gives its state as {}{}", node.state,
                                                   node.reason == "none" ? "" : ": " + node.reason)});
        } else {
            (node.state == "idle" ? machines.to_measure : busy).push_back({name, remote_for(node, choice)});
        }
    }
    machines.to_measure.insert(machines.to_measure.end(), busy.begin(), busy.end());
}

} // namespace

FleetMachines machines_of(const FleetChoice& choice, const std::stop_token& stop) {
    if (!choice.uses_slurm() && !(choice.login.empty() && choice.srun_options.empty())) {
        throw InputError("a login host and options for srun are for Slurm, so name a partition or nodes too");
    }
    FleetMachines machines;
    for (const std::string& host : hosts_in(choice.hosts)) {
        machines.to_measure.push_back(
            {host.substr(host.find('@') + 1), {.host = host, .program = choice.program}});
    }
    for (const std::string& launcher : choice.launchers) {
        machines.to_measure.push_back({"", {.via = launcher, .program = choice.program}});
    }
    if (choice.uses_slurm()) {
        add_slurm_nodes(choice, stop, machines);
    }
    for (const FleetMachine& machine : machines.to_measure) {
        std::ignore = machine.remote.command(); // a typing error stops all before any has begun
    }
    if (machines.to_measure.empty() && machines.absent.empty() && !stop.stop_requested()) {
        throw InputError("the list names no machine");
    }
    return machines;
}

} // namespace gpuwb
