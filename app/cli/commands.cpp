#include "app/cli/commands.hpp"

#include "app/cli/progress_bar.hpp"
#include "app/cli/text_report.hpp"
#include "core/diagnosis/diagnosis.hpp"
#include "core/experiments/plan.hpp"
#include "core/experiments/rerun.hpp"
#include "core/model/errors.hpp"
#include "core/model/text.hpp"
#include "core/storage/session_file.hpp"
#include "core/storage/summary.hpp"
#include "core/system/files.hpp"
#include "core/system/foreground.hpp"
#include "core/system/terminal.hpp"
#include "core/worker/watching.hpp"

#include <fmt/core.h>

#include <iostream>

namespace gpuwb::cli {
namespace {

void print(const std::string& text) {
    if (!(std::cout << text << '\n' << std::flush)) {
        throw InputError("cannot write to standard output");
    }
}

void print_session(const Session& session, bool json) {
    print(json ? summary_json(session) : session_text(session));
}

/// Gives the file that the session is in, if any, and tells the user.
std::optional<std::string> store(const Session& session, const std::optional<std::string>& output) {
    if (output) {
        try {
            save_session(session, *output);
            tell("saved " + *output);
            return output;
        } catch (const InputError& error) {
            tell(error.what());
        }
    }
    try {
        std::string file = keep_session(session).string();
        tell("the session is kept in " + file);
        return file;
    } catch (const std::runtime_error& error) {
        tell(error.what());
        return std::nullopt;
    }
}

void offer_rerun(const Session& session, const std::optional<std::string>& file) {
    if (const std::size_t count = diagnose(session).disturbed().size(); count > 0 && file) {
        tell(fmt::format("to measure only the {} again: {}", counted(count, "disturbed point"),
                         shell_words({"gpuwb", "rerun", *file})));
    }
}

using Measure = std::function<void(const Supervisor&, const Inventory&, const std::function<void(Event)>&,
                                   const std::stop_token&)>;

int measure_and_report(const Measure& measure, const std::optional<std::string>& output, bool json) {
    if (output) {
        check_writable(*output);
    }
    std::optional<Interruption> interruption(std::in_place);
    const std::stop_token stop = interruption->token();
    const Supervisor supervisor;
    const Inventory inventory = supervisor.list_devices(stop);
    if (stop.stop_requested()) {
        return exit_interrupted;
    }
    Session session;
    ProgressBar bar;
    const auto receive = [&](Event event) {
        fold_into(session, std::move(event));
        bar.show(session);
    };
    measure(supervisor, inventory, receive, stop);

    // Saved before it is printed: a closed pipe ends the program.
    const auto file = store(session, output);
    interruption.reset();
    print_session(session, json);
    offer_rerun(session, file);
    if (stop.stop_requested()) {
        return exit_interrupted;
    }
    return output && file != output ? exit_bad_input : session.failures() > 0 ? exit_point_failed : exit_done;
}

} // namespace

void tell(std::string_view message) {
    std::cerr << "gpuwb: " << printable(message) << '\n';
}

int devices(const Options& options) {
    const Inventory inventory = Supervisor().list_devices();
    print(options.json ? devices_json(inventory) : devices_text(inventory));
    return inventory.devices.empty() ? exit_bad_input : exit_done;
}

int tests(bool json) {
    print(json ? tests_json() : tests_text());
    return exit_done;
}

int run(const Request& request, const Options& options) {
    check_request(request);
    const auto measure = [&](const Supervisor& supervisor, const Inventory& inventory, const auto& emit,
                             const std::stop_token& stop) {
        supervisor.run(request, inventory, make_plan(request, inventory), emit, stop);
    };
    return measure_and_report(measure, options.output, options.json);
}

int rerun(const std::string& file, const Options& options) {
    const Session earlier = load_session(file);
    const auto measure = [&](const Supervisor& supervisor, const Inventory& inventory, const auto& emit,
                             const std::stop_token& stop) {
        supervisor.rerun(
            earlier,
            plan_rerun(earlier, diagnose(earlier).disturbed(), inventory, Supervisor::local_host_name()),
            inventory, emit, stop);
    };
    return measure_and_report(measure, options.output, options.json);
}

int history(bool /*json*/) {
    print("runs are kept in " + kept_runs_folder().string());
    return exit_done;
}

int sensors(bool json) {
    const std::filesystem::path root = path_from_environment("GPUWB_SYSROOT");
    if (std::error_code error; !root.empty() && !std::filesystem::is_directory(root, error)) {
        throw InputError(fmt::format("GPUWB_SYSROOT is {}, which is not a folder", root.string()));
    }
    const Session session = look_at_machine(Supervisor(), root.empty() ? "/" : root);
    print(json ? sensors_json(session) : sensors_text(session));
    return exit_done;
}

int watch(const std::vector<std::string>& command, const Options& options) {
    const auto& output = options.output;
    const bool json = options.json;
    if (output) {
        check_writable(*output);
    }
    Session session;
    try {
        // With --json, standard output holds the summary alone.
        session = watch_command(Supervisor(), command, [&] { return run_in_foreground(command, json); });
    } catch (const NotStarted& error) {
        tell(error.what());
        return error.exit_code;
    }
    store(session, output);
    try {
        print_session(session, json);
    } catch (const InputError& error) {
        tell(error.what());
    }
    return static_cast<int>(session.watch.value_or(Watch{}).exit_code);
}

int show(const std::string& file, bool json) {
    const Session session = load_session(file);
    print_session(session, json);
    return session.failures() > 0 ? exit_point_failed : exit_done;
}

} // namespace gpuwb::cli
