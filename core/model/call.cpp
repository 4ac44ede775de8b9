#include "core/model/call.hpp"

#include "core/model/text.hpp"

#include <charconv>
#include <cmath>

namespace gpuwb {
namespace {

/// The first "128x256" in a name, with both sides such as a tile has.
std::optional<Tiling> tile_in(std::string_view name) {
    const auto is_side = [](std::uint64_t side) { return side >= 8 && side <= 1024 && side % 8 == 0; };
    for (auto x = name.find('x'); x != std::string_view::npos; x = name.find('x', x + 1)) {
        const auto first = x == 0 ? 0 : name.find_last_not_of("0123456789", x - 1) + 1;
        Tiling tiling;
        std::from_chars(name.data() + first, name.data() + x, tiling.rows);
        std::from_chars(name.data() + x + 1, name.data() + name.size(), tiling.columns);
        if (is_side(tiling.rows) && is_side(tiling.columns)) {
            return tiling;
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<Tiling> tiling_of(const Call& call, std::uint64_t m, std::uint64_t n,
                                std::uint64_t compute_units) {
    auto tiling = call.kernels.empty() ? std::nullopt : tile_in(call.kernels.front().name);
    if (!tiling || call.kernels.front().grid.size() != 3 || m == 0 || n == 0 || compute_units == 0) {
        return std::nullopt;
    }
    const KernelLaunch& kernel = call.kernels.front();
    const std::uint64_t tiles = ((m - 1) / tiling->rows + 1) * ((n - 1) / tiling->columns + 1);
    const std::uint64_t plane = kernel.grid[0] * kernel.grid[1];
    if (kernel.grid[2] > 1 && plane >= tiles) {
        tiling->split_k = kernel.grid[2];
    } else if (lowercase(kernel.name).find("splitk") != std::string::npos && tiles > 0) {
        tiling->split_k = std::max<std::uint64_t>(1, plane * kernel.grid[2] / tiles);
    }
    tiling->pieces = tiles * tiling->split_k;
    tiling->waves = static_cast<double>(tiling->pieces) / static_cast<double>(compute_units);
    tiling->filled_share = tiling->pieces > 0 ? tiling->waves / std::ceil(tiling->waves) : 0;
    return tiling;
}

std::string grid_text(const KernelLaunch& kernel) {
    std::vector<std::string> sides;
    sides.reserve(kernel.grid.size());
    for (const std::uint64_t side : kernel.grid) {
        sides.push_back(std::to_string(side));
    }
    return "[" + join(sides) + "]";
}

} // namespace gpuwb
