#include "app/cli/commands.hpp"

#include "app/cli/progress_bar.hpp"
#include "app/cli/text_report.hpp"
#include "core/experiments/plan.hpp"
#include "core/model/errors.hpp"
#include "core/model/text.hpp"
#include "core/storage/session_file.hpp"
#include "core/storage/summary.hpp"
#include "core/system/files.hpp"
#include "core/system/terminal.hpp"
#include "core/worker/supervisor.hpp"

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

/// False if the session is not where the user asked for it.
bool store(const Session& session, const std::optional<std::string>& output) {
    if (output) {
        try {
            save_session(session, *output);
            tell("saved " + *output);
            return true;
        } catch (const InputError& error) {
            tell(error.what());
        }
    }
    try {
        tell("the session is kept in " + keep_session(session).string());
    } catch (const std::runtime_error& error) {
        tell(error.what());
    }
    return !output;
}

} // namespace

void tell(std::string_view message) {
    std::cerr << "gpuwb: " << printable(message) << '\n';
}

int devices(bool json) {
    const Inventory inventory = Supervisor().list_devices();
    print(json ? devices_json(inventory) : devices_text(inventory));
    return inventory.devices.empty() ? exit_bad_input : exit_done;
}

int tests(bool json) {
    print(json ? tests_json() : tests_text());
    return exit_done;
}

int run(const Request& request, const std::optional<std::string>& output, bool json) {
    check_request(request);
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
    const std::vector<Point> points = make_plan(request, inventory);

    Session session;
    ProgressBar bar;
    const auto receive = [&](Event event) {
        fold_into(session, std::move(event));
        bar.show(session);
    };
    supervisor.run(request, inventory, points, receive, stop);

    // Saved before it is printed: a closed pipe ends the program.
    const bool stored = store(session, output);
    interruption.reset();
    print_session(session, json);
    if (stop.stop_requested()) {
        return exit_interrupted;
    }
    return !stored ? exit_bad_input : session.failures() > 0 ? exit_point_failed : exit_done;
}

int show(const std::string& file, bool json) {
    const Session session = load_session(file);
    print_session(session, json);
    return session.failures() > 0 ? exit_point_failed : exit_done;
}

} // namespace gpuwb::cli
