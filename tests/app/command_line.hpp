#pragma once

#include "tests/support/system.hpp"

#include <nlohmann/json.hpp>

#include <fstream>

namespace gpuwb::test {

using nlohmann::json;

/// Runs the real program, with a data folder of its own.
class CommandLine : public testing::Test {
protected:
    [[nodiscard]] Outcome gpuwb(const std::vector<std::string>& arguments) const {
        std::vector<std::string> command{"env", "XDG_DATA_HOME=" + scratch / "data",
                                         "GPUWB_PLUGIN_DIR=" + plugins, "GPUWB_SYSROOT=" + sysroot,
                                         gpuwb_program()};
        command.insert(command.end(), arguments.begin(), arguments.end());
        return run_program(command);
    }

    /// The faulty backend's sizes from 5 up are its faults.
    Outcome run_faulty(const std::string& sizes) {
        plugins = doubles_folder();
        return gpuwb(
            {"run", "latency", "--set", "mode=warm", "--set", "size=" + sizes, "-o", scratch / "run.gpuwb"});
    }

    [[nodiscard]] json cpu_device() const {
        const json listed = json::parse(gpuwb({"devices", "--json"}).out);
        for (const json& device : listed.at("devices")) {
            if (device.at("kind") == "cpu") {
                return device;
            }
        }
        throw std::runtime_error("these tests need PoCL: " + listed.dump());
    }

    /// Whether any process has this test's data folder in its environment.
    [[nodiscard]] bool any_process_left() const {
        return std::ranges::any_of(std::filesystem::directory_iterator("/proc"), [&](const auto& entry) {
            std::ostringstream environment;
            environment << std::ifstream(entry.path() / "environ").rdbuf();
            return environment.str().find(scratch / "data") != std::string::npos;
        });
    }

    Scratch scratch;
    std::string plugins;
    std::string sysroot;
};

} // namespace gpuwb::test
