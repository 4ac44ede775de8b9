#pragma once

#include <nlohmann/json.hpp>

#include <map>

namespace gpuwb::test {

/// What gpuwb fleet --json printed, by machine.
struct FleetRows {
    explicit FleetRows(const std::string& printed) {
        for (const auto fleet = nlohmann::json::parse(printed); const auto& row : fleet.at("machines")) {
            const std::string name = row.at("name");
            const std::string state = row.at("state");
            const bool has_figures = !row.at("figures").empty();
            states[name] = has_figures ? "measured" : state;
            reasons[name] = row.at("reason");
        }
    }

    /// "measured", however it compares with the others, or else the row's state.
    std::map<std::string, std::string> states;
    std::map<std::string, std::string> reasons;
};

} // namespace gpuwb::test
