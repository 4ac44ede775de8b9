#pragma once

#include "core/experiments/facts.hpp"
#include "core/experiments/view.hpp"
#include "core/model/finding.hpp"
#include "core/model/session.hpp"

namespace gpuwb {

class Bench;
struct SamplingPolicy;

/// A list as it was read.
struct ListItems {
    std::vector<std::string> items; ///< Joined with commas, they read back the same.
    std::vector<std::string> notes; ///< Each a sentence about what was left out.
};

/// For a parameter whose value is a list in a form of the test's own, which may come from a spreadsheet.
struct ListSyntax {
    static constexpr std::uint64_t most_file_bytes = 16 * mib;

    const char* form = nullptr;    ///< Of an item, for help.
    const char* example = nullptr; ///< For an empty field.
    /// From typed or pasted text, or a file's bytes. Throws InputError.
    ListItems (*read)(std::string_view text) = nullptr;
    /// An item without the text that its user gave it.
    std::string (*anonymous)(std::string_view item) = nullptr;
    /// Whether the line names a table's columns.
    bool (*is_header)(std::string_view line) = nullptr;
    /// Whether the line has items as they are typed, and is no row of a table.
    bool (*is_typed)(std::string_view line) = nullptr;
    /// Whether the list takes the place of the test's parameter of that name.
    bool (*replaces)(std::string_view parameter) = nullptr;
};

/// One of `choices`, or a `list`, or else a number from `min` to `max`.
struct Parameter {
    std::string name;
    std::string label;
    std::string help;
    std::vector<std::string> choices;
    Unit unit = Unit::count;
    std::uint64_t min = 1;
    std::uint64_t max = 0;
    std::string symbol;   ///< For a count of some unit: "ms".
    std::string in_words; ///< For a label in which the value alone would be unclear: "{} sums".
    std::string usual;    ///< A choice that goes without saying in a label.
    const ListSyntax* list =
        nullptr; ///< No point has such a parameter: the test turns its items into others.

    /// Choices are read in any case. Throws InputError.
    [[nodiscard]] Value parse(std::string_view text) const;
    /// "pageable, pinned" or "1 B to 1 TiB".
    [[nodiscard]] std::string valid_values() const;
};

enum class Better { higher, lower };
constexpr auto names(Better /*tag*/) {
    return std::to_array<std::string_view>({"higher", "lower"});
}

struct MetricInfo {
    std::string id;
    std::string label;
    Unit unit = Unit::seconds;
    Better better = Better::lower;
    bool shows_tail = false; ///< Tables give its 99th percentile too.
};

/// The values that the user gave, by parameter.
using Settings = std::map<std::string, std::vector<Value>, std::less<>>;

/// What an experiment chooses its points from.
struct Scope {
    Preset preset = Preset::quick;
    const DeviceInfo* device = nullptr;
    Settings settings;
    bool named = false;            ///< The user asked for this test, and not for a run of every test.
    std::vector<DeviceInfo> peers; ///< The run's other devices.

    template <class Key>
    [[nodiscard]] bool is_set(Key key) const {
        return settings.contains(key.name);
    }

    /// The user's values for the parameter, or else `defaults`.
    [[nodiscard]] std::vector<std::uint64_t> values(AmountKey key, std::vector<std::uint64_t> defaults) const;
    template <class E>
    [[nodiscard]] std::vector<E> values(ChoiceKey<E> key,
                                        std::type_identity_t<std::vector<E>> defaults) const {
        if (!is_set(key)) {
            return defaults;
        }
        std::vector<E> chosen;
        for (const Value& value : settings.at(key.name)) {
            chosen.push_back(key.of({{key.name, value}}));
        }
        return chosen;
    }

    template <class T>
    [[nodiscard]] T by_preset(T quick, T standard, T thorough) const {
        return preset == Preset::quick ? quick : preset == Preset::standard ? standard : thorough;
    }
    /// With nothing set, a test adds points of its own choosing to the combinations of its defaults.
    [[nodiscard]] bool curated() const { return settings.empty(); }
    /// Whether to add the points that take long, which a quick run of every test leaves out.
    [[nodiscard]] bool in_depth() const { return curated() && (named || preset != Preset::quick); }
    [[nodiscard]] bool on_cpu() const { return device->kind == DeviceKind::cpu; }
    /// The largest buffer that a preset may ask for, so that default points fit small devices too.
    [[nodiscard]] std::uint64_t roomy_bytes() const {
        return std::min(device->max_buffer_bytes, device->memory_bytes / 4);
    }
};

/// `first`, then each `factor` times the one before, ending with `last` itself.
std::vector<std::uint64_t> geometric(std::uint64_t first, std::uint64_t last, std::uint64_t factor);

/// The memory that a point needs.
struct Footprint {
    std::vector<std::uint64_t> device_buffers;
    std::uint64_t host_bytes = 0;
};

/// A question about a device: which points answer it, how each is measured, and how the answer is shown.
struct Experiment {
    std::string id;
    std::string title;
    std::string question;
    bool on_request = false; ///< It runs only when it is named, being long or loading the machine on purpose.
    /// Names the way in which samples are taken. Change it whenever a point's figure changes its meaning.
    std::string method_id;
    std::vector<Parameter> parameters;
    std::vector<MetricInfo> metrics;
    std::vector<View> views;
    std::vector<Headline> headlines;

    /// Points that share an input stand together. Throws InputError for settings that contradict each other.
    std::vector<Params> (*points)(const Scope& scope) = nullptr;
    Footprint (*footprint)(const Params& params, const DeviceInfo& device) = nullptr;
    /// Samples one point and verifies its output. Throws Unsupported or WrongResult.
    Measurement (*measure)(const Params& params, Bench& bench) = nullptr;
    /// How long a point samples, for a test that does not use the sampler.
    double (*seconds)(const Params& params, const SamplingPolicy& policy) = nullptr;
    /// The result may come from any file, and need not have been measured.
    PointFacts (*facts)(const Result& result) = nullptr;
    /// The test's own rules, if it has any. They run after the sensor rules have marked the disturbed points.
    void (*explain)(const Session& session, Diagnosis& diagnosis) = nullptr;
    /// How a result's main kernel divides its work, for a test that can tell.
    std::optional<Tiling> (*tiling)(const Result& result, const DeviceInfo& device) = nullptr;
    /// The few points that a health check takes from this test, if any.
    std::vector<Params> (*check_points)(const Scope& scope) = nullptr;
    /// What limits a measured result's speed, for a test that can tell.
    std::optional<Bound> (*bound)(const Session& session, const Result& result) = nullptr;

    [[nodiscard]] const Parameter* parameter(std::string_view name) const;
    [[nodiscard]] const MetricInfo* metric(std::string_view metric_id) const;
};

/// Measures and verifies one point, and records the test's method id. Throws Unsupported or WrongResult.
Measurement measure_point(const Experiment& experiment, const Params& params, Bench& bench);

/// The hardware limit that binds a result, if the subject has one and it is known.
std::optional<Limit> limit_of(const Session& session, const Result& result, const Subject& subject);

/// Nothing unless the result's test can tell.
std::optional<Tiling> tiling_of(const Session& session, const Result& result);
std::optional<Bound> bound_of(const Session& session, const Result& result);

} // namespace gpuwb
