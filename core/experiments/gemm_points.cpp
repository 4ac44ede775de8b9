#include "core/experiments/gemm_points.hpp"

#include "core/model/lists.hpp"

namespace gpuwb {
namespace {

using Words = std::vector<std::string>;

/// Squares, unless the user sets sides. A side that is not set follows the first one that is.
std::vector<Params> shapes(const Scope& scope) {
    const std::uint64_t largest =
        scope.on_cpu() ? scope.by_preset(512, 1024, 2048) : scope.by_preset(4096, 8192, 8192);
    auto squares = geometric(scope.on_cpu() ? 128 : scope.by_preset(1024, 256, 128), largest, 2);
    std::erase_if(squares,
                  [&](std::uint64_t side) { return side * side * sizeof(float) > scope.roomy_bytes(); });

    const std::array<std::string, 3> sides{"m", "n", "k"};
    const auto* const first_set =
        std::ranges::find_if(sides, [&](const auto& side) { return scope.settings.contains(side); });
    const std::string leader = first_set == sides.end() ? "m" : *first_set;
    std::vector<Params> all;
    for (const auto lead : scope.amounts(leader, squares)) {
        const auto values = [&](const std::string& side) {
            return side == leader ? std::vector{lead} : scope.amounts(side, {lead});
        };
        for (const auto m : values("m")) {
            for (const auto n : values("n")) {
                for (const auto k : values("k")) {
                    all.push_back({{"m", m}, {"n", n}, {"k", k}});
                }
            }
        }
    }
    return all;
}

/// Makes a copy of each point for each value. With `usual`, a point with that value goes without the name.
void multiply(std::vector<Params>& points, const std::string& name, const Words& values,
              const std::string& usual = "") {
    std::vector<Params> all;
    for (const Params& point : points) {
        for (const std::string& value : values) {
            Params& params = all.emplace_back(point);
            if (value != usual) {
                params[name] = value;
            }
        }
    }
    points = std::move(all);
}

std::vector<Params> combinations(const Scope& scope) {
    const Words accumulators = scope.choices("accumulator", {"fp32"});
    const bool only_fp16 = std::ranges::count(accumulators, "fp16") > 0;
    std::vector<Params> all;
    for (const auto& type : scope.choices("type", only_fp16         ? Words{"fp16"}
                                                  : scope.on_cuda() ? Words{"fp16", "fp32"}
                                                                    : Words{"fp32"})) {
        std::vector<Params> points = shapes(scope);
        multiply(points, "type", {type});
        multiply(points, "fill", scope.choices("fill", {"random"}));
        multiply(points, "accumulator", type == "fp16" ? accumulators : Words{"fp32"}, "fp32");
        multiply(points, "layout", scope.choices("layout", type == "fp8" ? Words{"TN"} : gemm_layouts()));
        multiply(points, "order", scope.choices("order", {"column"}), "column");
        multiply(points, "algorithm", scope.choices("algorithm", {"default"}), "default");
        all.insert(all.end(), points.begin(), points.end());
    }
    return all;
}

Params point(const char* type, std::uint64_t m, std::uint64_t n, std::uint64_t k,
             const std::string& layout = "NN", Params rest = {}) {
    rest.insert({{"type", type}, {"m", m}, {"n", n}, {"k", k}, {"layout", layout}, {"fill", "random"}});
    return rest;
}

/// Shapes and calls with which cuBLAS has surprised its users.
void add_cuda_points(const Scope& scope, std::vector<Params>& all) {
    // cublasHgemm at this shape has been seen twice as slow in one layout as in another.
    const Params hgemm{{"accumulator", "fp16"}};
    const Params swapped{{"accumulator", "fp16"}, {"order", "row"}};
    for (const std::string& layout : gemm_layouts()) {
        all.push_back(point("fp16", 2048, 512, 2048, layout, hgemm));
        if (layout == "NN" || scope.in_depth()) {
            all.push_back(point("fp16", 2048, 512, 2048, layout, swapped));
        }
    }
    all.push_back(point("fp16", 2048, 512, 2048, "NN", {{"accumulator", "fp16"}, {"algorithm", "search"}}));
    all.push_back(point("fp16", 2047, 2047, 2047));
    if (!scope.in_depth()) {
        return;
    }
    for (const std::uint64_t m : {1792, 1920, 2040, 2044, 2047, 2048, 2056, 2112, 2176, 2304, 2432, 2560}) {
        add_once(all, point("fp16", m, cliff_side, cliff_side));
        all.push_back(point("fp16", m, cliff_side, cliff_side, "NN", hgemm));
    }
    for (const char* type : {"fp16", "fp32", "bf16", "tf32", "fp8", "int8"}) {
        add_once(all, point(type, 4096, 4096, 4096, "TN")); // the one layout that every type has
    }
    // A small card may do these two at a 64th of its fp32 rate, and a kernel of seconds freezes its desktop.
    const std::uint64_t side = scope.device->compute_units >= 40 ? 4096 : 1024;
    all.push_back(point("fp64", side, side, side, "TN"));
    all.push_back(point("fp16", side, side, side, "TN", hgemm));
    all.push_back(point("fp16", 2048, 2048, 2048, "NN", {{"algorithm", "search"}}));
}

} // namespace

std::vector<std::string> gemm_layouts() {
    return {"NN", "NT", "TN", "TT"};
}

std::vector<Params> gemm_points(const Scope& scope) {
    std::vector<Params> all = combinations(scope);
    if (!scope.curated() || !scope.on_cuda()) {
        return all;
    }
    // The largest products are the slow ones, and under a power cap their layouts cannot be told apart.
    std::erase_if(all, [&](const Params& params) {
        return !scope.in_depth() && amount(params, "m") > 2048 && choice(params, "layout") != "NN";
    });
    if (scope.roomy_bytes() >= 128 * mib) {
        add_cuda_points(scope, all);
    }
    return all;
}

} // namespace gpuwb
