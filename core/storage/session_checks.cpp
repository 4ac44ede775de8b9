#include "core/storage/session_checks.hpp"

#include "core/storage/json.hpp"

#include <fmt/core.h>

#include <set>

namespace gpuwb {
namespace {

void expect_at_most(std::size_t count, std::size_t most, std::string_view what, const char* path) {
    if (count > most) {
        throw JsonError(fmt::format("has more {} than the limit of {}", what, most), path);
    }
}

/// The rules and the plots look samples up by time.
template <class Sample>
void expect_time_order(const std::vector<Sample>& samples, const char* path, std::size_t most_sharing = 1) {
    Span last;
    std::size_t sharing = 0;
    for (const Sample& sample : samples) {
        sharing = sample.span == last && last.length_s() > 0 ? sharing + 1 : 1;
        if ((sharing == 1 && sample.span.begin_s < last.end_s) || sharing > most_sharing ||
            sample.span.length_s() < 0) {
            throw JsonError("should be in order of time", path);
        }
        last = sample.span;
    }
}

/// Each name becomes a column of its test's table.
void expect_few_names(const std::vector<Result>& results) {
    std::map<std::string_view, std::set<std::string_view>> tests;
    for (const Result& result : results) {
        std::set<std::string_view>& names = tests[result.point.test];
        for (const auto& [name, value] : result.point.params) {
            names.insert(name);
        }
        const std::size_t metrics = result.measurement ? result.measurement->metrics.size() : 0;
        for (std::size_t i = 0; i < metrics; ++i) {
            names.insert(result.measurement->metrics[i].id);
        }
        expect_at_most(tests.size(), most_session_tests, "tests", "/results");
        expect_at_most(std::max(names.size(), metrics), most_names_per_test,
                       "parameters and metrics in a test", "/results");
    }
}

} // namespace

void check_session(const Session& session) {
    expect_at_most(session.results.size(), most_session_results, "points", "/results");
    expect_at_most(session.devices.size(), most_session_devices, "devices", "/devices");
    expect_few_names(session.results);
    expect_time_order(session.telemetry.host, "/telemetry/host");
    expect_time_order(session.telemetry.gpu, "/telemetry/gpu",
                      session.watch ? std::max<std::size_t>(1, session.devices.size()) : 1);
    expect_time_order(session.telemetry.baselines, "/telemetry/baselines");
}

} // namespace gpuwb
