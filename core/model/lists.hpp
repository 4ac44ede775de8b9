#pragma once

#include <algorithm>
#include <vector>

namespace gpuwb {

/// Appends `item` unless the list has it, and gives its position. For short lists whose order matters.
template <class T>
std::size_t add_once(std::vector<T>& list, const T& item) {
    const auto position = static_cast<std::size_t>(std::ranges::find(list, item) - list.begin());
    if (position == list.size()) {
        list.push_back(item);
    }
    return position;
}

} // namespace gpuwb
