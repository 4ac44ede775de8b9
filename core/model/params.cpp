#include "core/model/params.hpp"

#include "core/model/errors.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

template <class T>
const T& lookup(const Params& params, std::string_view name) {
    const auto entry = params.find(name);
    const T* value = entry == params.end() ? nullptr : std::get_if<T>(&entry->second);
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

} // namespace gpuwb
