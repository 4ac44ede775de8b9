#include "core/views/selection.hpp"

#include "core/experiments/catalogue.hpp"
#include "core/model/lists.hpp"
#include "core/model/text.hpp"

#include <set>

namespace gpuwb {
namespace {

bool matches(const Point& point, const Experiment& experiment, const Subject& subject) {
    const auto is_usable = [&](const std::string& name) {
        const auto entry = point.params.find(name);
        const auto* value =
            entry != point.params.end() ? std::get_if<std::uint64_t>(&entry->second) : nullptr;
        return value != nullptr && *value >= std::min<std::uint64_t>(1, experiment.parameter(name)->min);
    };
    return point.test == experiment.id && std::ranges::all_of(subject.x, is_usable) &&
           (subject.keeps == nullptr || subject.keeps(point.params)) &&
           std::ranges::all_of(subject.filter, [&](const auto& entry) {
               return std::ranges::count(entry.second, value_text(point, &experiment, entry.first)) > 0;
           });
}

} // namespace

std::vector<std::size_t> select(const Session& session, const Experiment& experiment,
                                const Subject& subject) {
    std::vector<std::size_t> chosen;
    std::map<std::string, double> picked_x;
    const auto rivals_of = [&](const Point& point) {
        std::string key = point.device;
        for (const std::string& name : subject.pick_per) {
            key += " " + choice_if_any(point.params, name);
        }
        return key;
    };
    for (std::size_t i = 0; i < session.results.size(); ++i) {
        const Result& result = session.results[i];
        const bool has_metrics = std::ranges::all_of(
            subject.metrics, [&](const std::string& id) { return result.metric(id) != nullptr; });
        if (has_metrics && matches(result.point, experiment, subject)) {
            chosen.push_back(i);
            const double x = x_of(result.point, subject);
            double& picked = picked_x.try_emplace(rivals_of(result.point), x).first->second;
            picked = subject.pick == Pick::smallest ? std::min(picked, x) : std::max(picked, x);
        }
    }
    if (subject.pick != Pick::all) {
        std::erase_if(chosen, [&](std::size_t i) {
            const Point& point = session.results[i].point;
            return x_of(point, subject) != picked_x[rivals_of(point)];
        });
    }
    return chosen;
}

double x_of(const Point& point, const Subject& subject) {
    double product = 1;
    for (const std::string& name : subject.x) {
        const auto entry = point.params.find(name);
        const auto* value =
            entry != point.params.end() ? std::get_if<std::uint64_t>(&entry->second) : nullptr;
        product *= value != nullptr ? static_cast<double>(*value) : 0;
    }
    return product;
}

std::string x_text(const Point& point, const Experiment& experiment, const Subject& subject) {
    if (subject.x.size() == 1) {
        return phrase(point, experiment, subject.x.front());
    }
    std::vector<std::string> sides;
    sides.reserve(subject.x.size());
    for (const std::string& name : subject.x) {
        sides.push_back(value_text(point, &experiment, name));
    }
    return std::ranges::count(sides, "") == 0 ? join(sides, "×") : "";
}

std::string value_text(const Point& point, const Experiment* experiment, const std::string& name) {
    const auto entry = point.params.find(name);
    if (entry == point.params.end()) {
        return {};
    }
    if (const auto* word = std::get_if<std::string>(&entry->second)) {
        return *word;
    }
    const Parameter* parameter = experiment != nullptr ? experiment->parameter(name) : nullptr;
    const std::uint64_t value = std::get<std::uint64_t>(entry->second);
    if (parameter != nullptr && !parameter->symbol.empty()) {
        return std::to_string(value) + " " + parameter->symbol;
    }
    return format_exact(value, parameter != nullptr ? parameter->unit : Unit::count);
}

std::string phrase(const Point& point, const Experiment& experiment, const std::string& name) {
    const std::string text = value_text(point, &experiment, name);
    const Parameter* parameter = experiment.parameter(name);
    if (parameter != nullptr && !parameter->in_words.empty() && !text.empty()) {
        std::string words = parameter->in_words;
        return words.replace(words.find("{}"), 2, text);
    }
    const bool bare = parameter != nullptr && parameter->choices.empty() && parameter->unit == Unit::count &&
                      parameter->symbol.empty();
    return bare && !text.empty() ? text + " " + name : text;
}

std::string point_text(const Point& point, const Experiment& experiment, const Subject& subject) {
    std::vector<std::string> words{x_text(point, experiment, subject)};
    for (const Parameter& parameter : experiment.parameters) {
        if (!parameter.choices.empty()) {
            words.push_back(phrase(point, experiment, parameter.name));
        }
    }
    std::erase_if(words, [](const std::string& word) { return word.empty() || word == "random"; });
    return join(words);
}

std::string parameters_text(const Point& point) {
    const Experiment* experiment = find_experiment(point.test);
    std::vector<std::string> words;
    if (experiment != nullptr) {
        const auto shaped = std::ranges::find_if(experiment->views, [&](const View& view) {
            return view.subject.x.size() > 1 && x_of(point, view.subject) > 0;
        });
        const Subject shape = shaped != experiment->views.end() ? shaped->subject : Subject{};
        words.push_back(x_text(point, *experiment, shape));
        for (const Parameter& parameter : experiment->parameters) {
            if (std::ranges::count(shape.x, parameter.name) == 0) {
                words.push_back(phrase(point, *experiment, parameter.name));
            }
        }
    }
    for (const auto& [name, value] : point.params) {
        if (experiment == nullptr || experiment->parameter(name) == nullptr) {
            words.push_back(name + "=" + value_text(point, nullptr, name));
        }
    }
    std::erase(words, "");
    return join(words);
}

std::vector<const Point*> points_of(const Session& session) {
    std::vector<const Point*> points;
    for (const Result& result : session.results) {
        points.push_back(&result.point);
    }
    for (const Point& point : session.pending) {
        points.push_back(&point);
    }
    return points;
}

Variants::Variants(const Session& session, const Experiment& experiment, const Subject& subject)
    : Variants(std::vector<std::vector<const Point*>>{points_of(session)}, experiment, subject) {}

Variants::Variants(std::vector<std::vector<const Point*>> by_device, const Experiment& experiment,
                   const Subject& subject)
    : experiment_(&experiment) {
    for (std::vector<const Point*>& points : by_device) {
        std::erase_if(points, [&](const Point* point) { return !matches(*point, experiment, subject); });
    }
    for (const Parameter& parameter : experiment.parameters) {
        std::set<std::string> values;
        bool within = false;
        for (const std::vector<const Point*>& points : by_device) {
            std::set<std::string> own;
            for (const Point* point : points) {
                own.insert(value_text(*point, &experiment, parameter.name));
            }
            within = within || own.size() > 1;
            values.merge(own);
        }
        const bool is_named = values.size() > 1 || std::ranges::count(subject.pick_per, parameter.name) > 0;
        if (is_named && std::ranges::count(subject.x, parameter.name) == 0) {
            varying_.push_back(&parameter);
            (within || !parameter.choices.empty() ? within_a_device_ : between_devices_)
                .push_back(&parameter);
        }
    }
    for (const std::vector<const Point*>& points : by_device) {
        for (const Point* point : points) {
            add_once(labels_, own_part(*point));
        }
    }
}

std::string Variants::words(const Point& point, const Parameters& parameters) const {
    std::vector<std::string> all;
    for (const Parameter* parameter : parameters) {
        if (std::string word = phrase(point, *experiment_, parameter->name); !word.empty()) {
            all.push_back(std::move(word));
        }
    }
    return join(all);
}

std::string Variants::label(const Point& point) const {
    return words(point, varying_);
}

std::size_t Variants::number(const Point& point) const {
    return std::ranges::find(labels_, own_part(point)) - labels_.begin();
}

std::size_t device_number(const Session& session, const std::string& id) {
    return std::ranges::find(session.devices, id, &DeviceInfo::id) - session.devices.begin();
}

} // namespace gpuwb
