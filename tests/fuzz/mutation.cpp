#include "tests/fuzz/mutation.hpp"

#include "core/model/text.hpp"

#include <nlohmann/json.hpp>

#include <random>

namespace gpuwb::fuzz {
namespace {

using nlohmann::json;

/// The values of a document by member name, so that a rare member is picked as often as a sample.
using Members = std::map<std::string, std::vector<json*>>;

void collect(json& node, const std::string& name, Members& members, int depth = 0) {
    members[name].push_back(&node);
    if (node.is_structured() && depth < 16) {
        for (auto child = node.begin(); child != node.end(); ++child) {
            collect(*child, node.is_object() ? child.key() : name + "[]", members, depth + 1);
        }
    }
}

class Mutator {
public:
    explicit Mutator(unsigned seed) : random_(seed) {}

    std::size_t below(std::size_t count) { return random_() % count; }

    /// Changes one value of a member, or all of them alike.
    void change(json& document) {
        Members members;
        collect(document, "", members);
        const std::vector<json*>& values = pick(members).second;
        json& chosen = *pick(values);
        const json replacement = below(4) == 0 ? *pick(values) : variation(chosen);
        if (below(3) == 0 && std::ranges::none_of(values, &json::is_structured)) {
            std::ranges::for_each(values, [&](json* value) { *value = replacement; });
        } else {
            chosen = replacement;
        }
    }

private:
    template <class List>
    const typename List::value_type& pick(const List& list) {
        return *std::next(list.begin(), static_cast<std::ptrdiff_t>(below(list.size())));
    }

    json variation(json value) {
        if (value.is_null() || below(16) == 0) {
            return value.is_null() ? json(below(3)) : json();
        }
        if (value.is_boolean()) {
            return !value.get<bool>();
        }
        if (value.is_number_unsigned()) {
            return pick(
                std::to_array<std::uint64_t>({0, 1, 2, 7, 1ULL << 31, 1ULL << 32, 1ULL << 63, ~0ULL}));
        }
        if (value.is_number()) {
            const double number = value.get<double>();
            return pick(std::array{0.0, -number, number / 2, number * 2, 5e-324, 1e-29, 1e19, 9e29, -9e29});
        }
        if (value.is_string()) {
            return pick(
                std::array{json(""), json("{}%s<b>\x1b"), json(1), json(value.get<std::string>() + "0")});
        }
        if (value.is_array() && !value.empty() && below(2) == 0) {
            value.push_back(json(value[below(value.size())]));
        } else if (below(4) == 0 || value.empty()) {
            value.clear();
        } else {
            value.erase(std::next(value.begin(), static_cast<std::ptrdiff_t>(below(value.size()))));
        }
        return value;
    }

    std::mt19937 random_;
};

} // namespace

std::string mutate_json(std::string_view lines, unsigned seed) {
    Mutator mutator(seed);
    std::vector<std::string> texts = split(trim(lines), '\n');
    std::string& text = texts[mutator.below(texts.size())];
    if (json document = json::parse(text, nullptr, false); !document.is_discarded()) {
        for (std::size_t changes = 1 + mutator.below(4); changes > 0; --changes) {
            mutator.change(document);
        }
        text = document.dump();
    }
    return join(texts, "\n");
}

} // namespace gpuwb::fuzz
