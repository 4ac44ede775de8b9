#include "app/cli/command_line.hpp"

#include "core/experiments/plan.hpp"
#include "core/model/errors.hpp"
#include "core/model/text.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <charconv>

namespace gpuwb::cli {
namespace {

std::uint64_t read_minutes(std::string_view text) {
    std::uint64_t minutes = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), minutes);
    if (error != std::errc{} || end != text.data() + text.size() || minutes < 1 ||
        minutes > most_soak_minutes) {
        throw InputError(
            fmt::format("--minutes takes a whole number from 1 to {}, not '{}'", most_soak_minutes, text));
    }
    return minutes;
}

/// CLI11 names what is wrong; this adds the choices.
std::string usage_error(const CLI::App& app, const CLI::ParseError& error) {
    std::vector<std::string> choices;
    if (app.get_subcommands().empty()) {
        for (const CLI::App* command : app.get_subcommands({})) {
            choices.push_back(command->get_name());
        }
        const auto words = app.remaining();
        return fmt::format("{}; choose from {}, or see gpuwb --help",
                           words.empty() ? "no command" : fmt::format("unknown command '{}'", words.front()),
                           join(choices));
    }
    const CLI::App& command = *app.get_subcommands().front();
    for (const CLI::Option* option : command.get_options()) {
        choices.push_back(option->get_name());
    }
    return fmt::format("{}; gpuwb {} takes {}", error.what(), command.get_name(), join(choices));
}

/// For an option whose absence differs from empty text.
void add_text_option(CLI::App& command, const char* name, std::optional<std::string>& value, const char* type,
                     const char* help) {
    command.add_option_function<std::string>(
               name, [&value](const std::string& text) { value = text; }, help)
        ->type_name(type);
}

/// For an option that may be repeated, or given several values with commas between them.
void add_list_option(CLI::App& command, const char* name, std::vector<std::string>& values, const char* type,
                     const std::string& help) {
    command.add_option(name, values, help)->type_name(type)->delimiter(',')->allow_extra_args(false);
}

/// For the commands that can work on another machine.
void add_remote_options(CLI::App& command, Options& options) {
    command
        .add_option("--host", options.hosts,
                    "Work on this machine, through your own ssh; may be repeated, to compare machines")
        ->type_name("HOST")
        ->allow_extra_args(false);
    command
        .add_option("--via", options.launchers,
                    "Work through a launcher, such as \"srun --gpus=1\"; may be repeated")
        ->type_name("COMMAND")
        ->allow_extra_args(false);
    command.add_option("--remote-gpuwb", options.remote_program, "Where gpuwb is there, if not on the PATH")
        ->type_name("PATH");
}

/// For the commands that measure.
void add_waiting_options(CLI::App& command, Options& options) {
    command.add_flag("--no-wait", options.no_wait,
                     "If another measurement is under way, say whose and exit instead of waiting");
    command
        .add_option("--deadline", options.deadline,
                    "A point that makes no progress for this long has hung (default: 60)")
        ->type_name("SECONDS");
}

void add_device_option(CLI::App& command, Request& request, const std::string& usual) {
    add_list_option(command, "-d,--device", request.devices, "DEVICE",
                    "A device such as cuda:0; may be repeated (default: " + usual + ")");
}

void add_fleet_options(CLI::App& command, Options& options, FleetOptions& fleet) {
    command
        .add_option("--host", options.hosts,
                    "Check these machines through your own ssh: lab-3, or a list such as gpu[01-12]")
        ->type_name("HOSTS")
        ->allow_extra_args(false);
    command.add_option("--hosts-file", fleet.hosts_files, "Check the SSH hosts that this file lists")
        ->type_name("FILE")
        ->allow_extra_args(false);
    command
        .add_option("--via", options.launchers, "Check one machine through this launcher; may be repeated")
        ->type_name("COMMAND")
        ->allow_extra_args(false);
    command.add_option("-p,--partition", fleet.partition, "Check every node of this Slurm partition")
        ->type_name("NAME");
    command.add_option("-w,--nodelist", fleet.nodes, "Check these Slurm nodes")->type_name("NODES");
    command.add_option("--login", fleet.login, "Run Slurm's commands on this SSH host")->type_name("HOST");
    command
        .add_option("--srun-options", fleet.srun_options,
                    "More for srun, as in --srun-options=\"-A lab --qos=short\"")
        ->type_name("TEXT");
    command.add_option("--remote-gpuwb", options.remote_program, "Where gpuwb is there, if not on the PATH")
        ->type_name("PATH");
    command.add_option("-j,--jobs", fleet.jobs, "How many machines at a time (default: 32)")
        ->type_name("N")
        ->check(CLI::Range(1, 128));
    command
        .add_option("--time-limit", fleet.time_limit,
                    "For a machine to start, and then again for its check (default: 120)")
        ->type_name("SECONDS");
    add_list_option(command, "-d,--device", fleet.devices, "DEVICE",
                    "Check only this device of each machine");
    command
        .add_option("-o,--output", options.output,
                    "Save the sessions in this folder, as well as in your history")
        ->type_name("FOLDER");
}

void add_run_options(CLI::App& command, Request& request, RunOptions& typed) {
    command.add_option("TEST", request.tests,
                       "Tests to run (default: all but power, interference, soak and peer)");
    add_device_option(command, request, "all");
    add_text_option(command, "--preset", typed.preset, "PRESET", "quick (default), standard or thorough");
    command.add_option("--set", request.settings, "A parameter's values; TEST.NAME limits it to one test")
        ->type_name("NAME=V[,V...]")
        ->allow_extra_args(false);
    command
        .add_option("--shapes", typed.shapes_files,
                    "A CSV file of matrix products for gemm, with columns m, n, k and optionally name, "
                    "calls, batch, type, layout")
        ->type_name("FILE")
        ->allow_extra_args(false);
    add_text_option(
        command, "--setup", typed.setup, "FILE",
        "Run a saved set-up, or the matrix products of a trace; what is typed beside it comes first");
    add_text_option(command, "--save-setup", typed.save_setup, "FILE",
                    "Save the tests, the preset and the parameters in this file, and measure nothing");
    command.add_flag("--no-sensors", request.sensors_off,
                     "Read no sensor and run no probe; nothing is then checked");
}

void add_description_options(CLI::App& command, Options& options) {
    command.add_option("--title", options.title, "The session's title")->type_name("TEXT");
    command.add_option("--notes", options.notes, "Notes to keep with the session")->type_name("TEXT");
}

void add_selection_options(CLI::App& command, Selection& selection) {
    command.add_option("FILE", selection.files, "Sessions; the first is the baseline")->required();
    add_list_option(
        command, "-d,--device", selection.devices, "DEVICE",
        "Compare only this device; may be repeated. Within one session, the first is the baseline");
}

void add_compare_options(CLI::App& command, CompareFlags& flags) {
    command.add_flag(
        "--fail-on-regression", flags.fail_on_regression,
        "Exit with 1 if a point is slower or has failed, or a device is lost; and with 3 if the runs "
        "cannot rule that out");
    command.add_flag("--fail-on-warning", flags.fail_on_warning,
                     "Exit with 1 if a later session has a warning");
    add_text_option(command, "--threshold", flags.threshold, "PERCENT",
                    "A point regresses only if it takes at least this much longer (default: 5)");
    add_list_option(command, "--test", flags.tests, "TEST", "Compare only this test; may be repeated");
}

void add_export_options(CLI::App& command, ExportOptions& options) {
    command
        .add_option("-o,--output", options.output,
                    "The file to write: .html, .pdf, .md, .csv, .json for a trace's events in Perfetto, or "
                    ".gpuwb for a changed copy of the session")
        ->type_name("OUT")
        ->required();
    command.add_flag("--compare", options.compare, "Compare the devices of one session");
    command.add_flag("--anonymous", options.anonymous,
                     "Leave out names and all free text: the title, notes, commands and error messages");
    add_text_option(command, "--title", options.title, "TEXT", "In place of the session's title");
    add_text_option(command, "--notes", options.notes, "TEXT", "In place of the session's notes");
}

/// `words` start with the two dashes.
std::vector<std::string> command_to_watch(const CLI::App& verb, const std::vector<std::string>& words) {
    if (words.size() < 2 || !verb.remaining().empty()) {
        throw InputError(fmt::format("{0} takes its own options, then -- and a command, as in: "
                                     "gpuwb {0} -o app.gpuwb -- ./my_app --size 4",
                                     verb.get_name()));
    }
    return {words.begin() + 1, words.end()};
}

/// Where the words that are not for us begin: CLI11 would take a watched command's "[a,b]" for a list.
auto end_of_own_words(const std::vector<std::string>& words) {
    const bool has_command = words.size() > 1 && (words[1] == "watch" || words[1] == "trace");
    return has_command ? std::ranges::find(words, "--") : words.end();
}

} // namespace

std::optional<CommandLine> read_command_line(int argc, char** argv) {
    CLI::App app("GPU Workbench measures a GPU, checks every answer, and says what disturbed the run.",
                 "gpuwb");
    app.set_version_flag("--version", "gpuwb " + product_version());
    app.footer("Exit codes: 0 done; 1 a point failed, was wrong or regressed; 2 bad usage, bad file or no "
               "device; 3 could not be judged; 130 interrupted. check exits by its verdict.");
    app.require_subcommand(1);

    CommandLine line;
    Options& options = line.options;
    Request& request = line.request;
    const auto add_command = [&](const char* name, const char* help) {
        CLI::App* command = app.add_subcommand(name, help);
        command->add_flag("--json", options.json, "Print JSON for scripts");
        return command;
    };
    CLI::App* devices_command = add_command("devices", "List the devices, and what is missing");
    add_command("tests", "List the tests and their parameters");

    CLI::App* check_command = add_command("check", "Say in ten seconds whether each card is healthy");
    add_device_option(*check_command, request, "each GPU, through its best API");
    std::optional<std::uint64_t> minutes;
    check_command
        ->add_option_function<std::string>(
            "--minutes", [&](const std::string& text) { minutes = read_minutes(text); },
            "Then soak each card this long: verified products, and patterns over most of its free memory")
        ->type_name("N");
    check_command->footer(
        "Exits with 0 if every card is healthy, 1 if one is faulty, and 3 if that cannot be told.");

    CLI::App* run_command = add_command("run", "Measure");
    add_run_options(*run_command, request, line.run);

    CLI::App* show_command = add_command("show", "Print a saved session");
    show_command->add_option("FILE", line.file, "A .gpuwb file")->required();

    CLI::App* compare_command = add_command("compare", "Compare sessions, or the devices of one");
    add_selection_options(*compare_command, line.selection);
    add_compare_options(*compare_command, line.compare);

    CLI::App* fleet_command = add_command(
        "fleet", "Say which of many machines' cards is the odd one, from sessions or by checking them");
    fleet_command->add_flag("--all", options.all_checks, "List every card, and not only the worst");
    add_fleet_options(*fleet_command, options, line.fleet);
    fleet_command->footer(
        "Exits with 0 if the cards are alike, 1 if one is odd, and 3 if that cannot be told.");
    CLI::App* trend_command = add_command("trend", "Say whether each card is getting worse, and since when");
    constexpr const char* paths_help = "Session files, or folders of them (default: your history)";
    fleet_command->add_option("FILE", line.paths, paths_help);
    trend_command->add_option("FILE", line.paths, paths_help);

    CLI::App* export_command =
        app.add_subcommand("export", "Write a report of a session, or of a comparison");
    add_selection_options(*export_command, line.selection);
    add_export_options(*export_command, line.exporting);

    add_command("sensors", "Read the sensors, and say whether the machine is quiet");

    CLI::App* trace_command = add_command("trace", "Run your own program, and say why it is slow");
    CLI::App* watch_command =
        add_command("watch", "Run your own program with only the sensors, and say what disturbed it");
    for (CLI::App* command : {trace_command, watch_command}) {
        command->footer(
            fmt::format("gpuwb {} [-o FILE] [--json] -- COMMAND [ARGUMENT...] gives the command's exit code.",
                        command->get_name()));
        command->allow_extras();
    }

    CLI::App* rerun_command = add_command("rerun", "Measure a saved session's disturbed points again");
    rerun_command->add_option("FILE", line.file, "A .gpuwb file, which is not changed")->required();

    add_command("history", "List the runs that are kept, and recover any that was cut short");

    for (CLI::App* command : {check_command, run_command, trace_command, watch_command, rerun_command}) {
        add_text_option(
            *command, "-o,--output", options.output, "FILE",
            "Save the session here, as well as in your history; .html, .pdf, .md or .csv gives a report");
    }
    for (CLI::App* command : {check_command, run_command, trace_command, watch_command}) {
        add_description_options(*command, options);
    }
    for (CLI::App* command : {devices_command, check_command, run_command, rerun_command}) {
        add_remote_options(*command, options);
    }
    for (CLI::App* command : {check_command, run_command, rerun_command}) {
        add_waiting_options(*command, options);
    }
    for (CLI::App* command : {check_command, run_command, trace_command, rerun_command, show_command}) {
        command->add_flag("--all", options.all_checks, "List the checks that passed too");
    }
    CLI::App* bug_report_command = app.add_subcommand(
        "bug-report", "Write an anonymous archive of the sensor files, the devices and a check");
    add_text_option(*bug_report_command, "-o,--output", options.output, "FILE",
                    "The tar archive to write (default: gpuwb-bug-report.tar)");
    add_device_option(*bug_report_command, request, "each GPU");
    add_waiting_options(*bug_report_command, options);
    app.add_subcommand("worker", "Do a job from standard input; run and the window start this");

    const std::vector<std::string> words(argv, argv + argc);
    const auto dashes = end_of_own_words(words);
    try {
        app.parse(static_cast<int>(dashes - words.begin()), argv);
    } catch (const CLI::Success& shown) {
        app.exit(shown);
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        throw InputError(usage_error(app, error));
    }
    const CLI::App& chosen = *app.get_subcommands().front();
    line.command = chosen.get_name();
    if (check_command->parsed()) {
        request.check = true;
        if (minutes) {
            request = soak_request(request, *minutes);
        }
        options.check = request;
    }
    if (watch_command->parsed() || trace_command->parsed()) {
        line.watched = command_to_watch(chosen, {dashes, words.end()});
    }
    return line;
}

} // namespace gpuwb::cli
