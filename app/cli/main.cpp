#include "app/cli/bug_report.hpp"
#include "app/cli/command_line.hpp"
#include "core/model/errors.hpp"
#include "core/system/terminal.hpp"
#include "core/worker/worker.hpp"

#include <functional>

namespace gpuwb::cli {
namespace {

int dispatch(const CommandLine& line) {
    const Options& options = line.options;
    const std::map<std::string, std::function<int()>> commands{
        {"devices", [&] { return devices(options); }},
        {"tests", [&] { return tests(options.json); }},
        {"check", [&] { return run(line.request, options); }},
        {"run", [&] { return run_or_save(line.request, line.run, options); }},
        {"rerun", [&] { return rerun(line.file, options); }},
        {"bug-report", [&] { return bug_report(line.request, options); }},
        {"history", [&] { return history(options.json); }},
        {"sensors", [&] { return sensors(options.json); }},
        {"watch", [&] { return watch(line.watched, false, options); }},
        {"trace", [&] { return watch(line.watched, true, options); }},
        {"show", [&] { return show(line.file, options); }},
        {"compare", [&] { return compare_files(line.selection, options.json, line.compare); }},
        {"fleet", [&] { return fleet(line.paths, options, line.fleet); }},
        {"trend", [&] { return trend(line.paths, options); }},
        {"export", [&] { return export_files(line.selection, line.exporting); }},
        {"worker", []() -> int { serve(); }}};
    return commands.at(line.command)();
}

} // namespace
} // namespace gpuwb::cli

int main(int argc, char** argv) {
    try {
        gpuwb::use_utf8_streams();
        const auto line = gpuwb::cli::read_command_line(argc, argv);
        return line ? gpuwb::cli::dispatch(*line) : 0;
    } catch (const gpuwb::InputError& error) {
        gpuwb::cli::tell(error.what());
        return gpuwb::cli::exit_bad_input;
    } catch (const std::exception& error) {
        gpuwb::cli::tell(error.what());
        return gpuwb::cli::exit_point_failed;
    }
}
