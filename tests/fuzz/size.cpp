#include "core/experiments/plan.hpp"
#include "core/model/text.hpp"
#include "tests/fuzz/readers.hpp"
#include "tests/support/sessions.hpp"

namespace gpuwb::fuzz {
namespace {

void read_amount(std::string_view text) {
    std::uint64_t value = 0;
    try {
        value = parse_amount(text);
    } catch (const InputError&) {
        return;
    }
    for (const Unit unit : {Unit::bytes, Unit::count}) {
        require(parse_amount(format_exact(value, unit)) == value, "an amount reads back from its exact form");
    }
}

void read_settings(const std::vector<std::string>& settings) {
    const Inventory inventory = test::example_inventory();
    std::vector<Point> points;
    try {
        points = make_plan({.devices = {"cuda:0"}, .settings = settings}, inventory);
    } catch (const InputError&) {
        return;
    }
    require(points.size() <= most_points, "a plan keeps to its limit");
    for (const Point& point : points) {
        require(expected_seconds(point, Preset::quick, inventory.devices) >= 0, "a point takes some time");
    }
}

} // namespace

void read_size(std::string_view input) {
    input.find('=') == std::string_view::npos ? read_amount(input) : read_settings(split(trim(input), '\n'));
}

} // namespace gpuwb::fuzz
