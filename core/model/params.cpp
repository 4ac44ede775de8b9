#include "core/model/params.hpp"

#include "core/model/errors.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

template <class T>
const T* find(const Params& params, std::string_view name) {
    const auto entry = params.find(name);
    return entry == params.end() ? nullptr : std::get_if<T>(&entry->second);
}

template <class T>
const T& lookup(const Params& params, std::string_view name) {
    const T* value = find<T>(params, name);
    if (value == nullptr) {
        throw InputError(fmt::format("the parameter '{}' is missing or of the wrong kind", name));
    }
    return *value;
}

} // namespace

std::uint64_t amount(const Params& params, std::string_view name) {
    return lookup<std::uint64_t>(params, name);
}

const std::string& choice(const Params& params, std::string_view name) {
    return lookup<std::string>(params, name);
}

std::optional<std::uint64_t> amount_if_any(const Params& params, std::string_view name) {
    const auto* value = find<std::uint64_t>(params, name);
    return value != nullptr ? std::optional(*value) : std::nullopt;
}

std::string choice_if_any(const Params& params, std::string_view name) {
    const auto* value = find<std::string>(params, name);
    return value != nullptr ? *value : "";
}

} // namespace gpuwb
