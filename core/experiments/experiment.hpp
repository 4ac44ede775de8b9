#pragma once

#include "core/experiments/view.hpp"
#include "core/model/device.hpp"
#include "core/model/errors.hpp"
#include "core/model/request.hpp"
#include "core/model/result.hpp"

namespace gpuwb {

class Bench;
struct SamplingPolicy;

/// One of `choices` or, where there are none, a number from `min` to `max`.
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
};

/// The values that the user gave, by parameter.
using Settings = std::map<std::string, std::vector<Value>, std::less<>>;

/// What an experiment chooses its points from.
struct Scope {
    Preset preset = Preset::quick;
    const DeviceInfo* device = nullptr;
    Settings settings;
    bool named = false; ///< The user asked for this test, and not for a check of everything.

    /// The user's values for the parameter, or else `defaults`.
    [[nodiscard]] std::vector<std::uint64_t> amounts(std::string_view name,
                                                     std::vector<std::uint64_t> defaults) const;
    [[nodiscard]] std::vector<std::string> choices(std::string_view name,
                                                   std::vector<std::string> defaults) const;

    template <class T>
    [[nodiscard]] T by_preset(T quick, T standard, T thorough) const {
        return preset == Preset::quick ? quick : preset == Preset::standard ? standard : thorough;
    }
    /// With nothing set, a test adds points of its own choosing to the combinations of its defaults.
    [[nodiscard]] bool curated() const { return settings.empty(); }
    /// Those that take long are left out of the quick check of everything.
    [[nodiscard]] bool in_depth() const { return curated() && (named || preset != Preset::quick); }
    [[nodiscard]] bool on_cuda() const { return device->api == "CUDA"; }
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
    std::vector<Parameter> parameters;
    std::vector<MetricInfo> metrics;
    std::vector<View> views;
    std::vector<Headline> headlines;

    /// Points that share an input stand together. Throws InputError for settings that contradict each other.
    std::vector<Params> (*points)(const Scope& scope) = nullptr;
    Footprint (*footprint)(const Params& params) = nullptr;
    /// Samples one point and verifies its output. Throws Unsupported or WrongResult.
    Measurement (*measure)(const Params& params, Bench& bench) = nullptr;
    /// How long a point samples, for a test that does not use the sampler.
    double (*seconds)(const Params& params, const SamplingPolicy& policy) = nullptr;

    [[nodiscard]] const Parameter* parameter(std::string_view name) const;
    [[nodiscard]] const MetricInfo* metric(std::string_view metric_id) const;
};

/// The enumerator of that name. Throws InputError.
template <NamedEnum E>
E enumerator(std::string_view name) {
    if (const auto value = from_name<E>(name)) {
        return *value;
    }
    throw InputError("unknown value '" + std::string(name) + "'");
}

/// The enumerator that a parameter names.
template <NamedEnum E>
E choice_as(const Params& params, std::string_view name) {
    return enumerator<E>(choice(params, name));
}

} // namespace gpuwb
