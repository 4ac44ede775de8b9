#include "core/experiments/catalogue.hpp"
#include "core/measure/bench.hpp"
#include "core/measure/gemm_problem.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

constexpr std::uint64_t largest_side = 1 << 20;

std::vector<std::string> layouts() {
    return {"NN", "NT", "TN", "TT"};
}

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

std::vector<Params> points(const Scope& scope) {
    const auto types =
        scope.device->api == "CUDA" ? all_names<ElementType>() : std::vector<std::string>{"fp32"};
    std::vector<Params> all;
    for (const auto& type : scope.choices("type", types)) {
        for (Params params : shapes(scope)) {
            for (const auto& fill : scope.choices("fill", {"random"})) {
                for (const auto& layout : scope.choices("layout", layouts())) {
                    params["type"] = type;
                    params["fill"] = fill;
                    params["layout"] = layout;
                    all.push_back(params);
                }
            }
        }
    }
    return all;
}

GemmShape shape_of(const Params& params) {
    const std::string& layout = choice(params, "layout");
    return {.m = amount(params, "m"),
            .n = amount(params, "n"),
            .k = amount(params, "k"),
            .transpose_a = layout.starts_with('T'),
            .transpose_b = layout.ends_with('T'),
            .type = choice_as<ElementType>(params, "type")};
}

Footprint footprint(const Params& params) {
    const GemmShape shape = shape_of(params);
    const std::uint64_t a = shape.m * shape.k * size_of(shape.type);
    const std::uint64_t b = shape.k * shape.n * size_of(shape.type);
    return {.device_buffers = {a, b, shape.c_bytes()}, .host_bytes = 2 * (a + b) + shape.c_bytes()};
}

Measurement measure(const Params& params, Bench& bench) {
    const GemmShape shape = shape_of(params);
    const std::string& fill = choice(params, "fill");
    const auto key = fmt::format("{} {} {} {} {}", shape.m, shape.n, shape.k, name_of(shape.type), fill);
    const auto& [timed, exact] = bench.input(key, [&] {
        return std::pair(make_operands(shape, fill == "zeros" ? Fill::zeros : Fill::random),
                         make_operands(shape, Fill::small_integers));
    });

    // A large product drives a card into its power cap within some tens of milliseconds. Sampled across that
    // step, equal layouts would differ by when it came.
    const double flop = 2 * static_cast<double>(shape.m * shape.n) * static_cast<double>(shape.k);
    auto workload = bench.prepare(timed.spec(shape));
    Samples samples = bench.sample(*workload, &Timing::device_s, Repeats::as_needed, flop >= 2e10 ? 0.25 : 0);
    check_rounded_product(timed.spec(shape), bench.output_of(*workload));

    // A bound on rounding can be afforded for a few elements only, and says little about a product of zeros.
    workload.reset();
    workload = bench.prepare(exact.spec(shape));
    workload->spoil_output();
    Timing unused;
    workload->take({&unused, 1}, 1);
    check_exact_product(exact.spec(shape), bench.output_of(*workload));

    samples.measurement.metrics = {
        throughput_metric(samples, &Timing::device_s, flop, Unit::flop_per_second)};
    return samples.measurement;
}

Subject throughput(Filter filter, Pick pick = Pick::all) {
    return {.metrics = {"throughput"}, .filter = std::move(filter), .x = {"m", "n", "k"}, .pick = pick};
}

Parameter side(const std::string& name, const std::string& help) {
    return {.name = name, .label = name, .help = help, .max = largest_side};
}

} // namespace

Experiment gemm_experiment() {
    return {
        .id = "gemm",
        .title = "GEMM",
        .question = "How fast does it multiply matrices, and does the layout matter?",
        .parameters = {{.name = "type",
                        .label = "Type",
                        .help = "the elements of A, B and C; sums are fp32; OpenCL has fp32 only",
                        .choices = all_names<ElementType>()},
                       {.name = "layout",
                        .label = "Layout",
                        .help = "whether A and B are transposed; column-major, as in BLAS",
                        .choices = layouts()},
                       side("m", "rows of C; a side that is not set follows the first that is"),
                       side("n", "columns of C"),
                       side("k", "terms in each sum"),
                       {.name = "fill",
                        .label = "Fill",
                        .help = "zeros draw less power than real data, and so can run faster",
                        .choices = {"random", "zeros"}}},
        .metrics = {{"throughput", "Throughput", Unit::flop_per_second, Better::higher}},
        .views =
            {{.title = "fp32",
              .caption = "CUDA runs cuBLAS. OpenCL runs the workbench's own tiled kernel, which is no tuned "
                         "library: a gap between them is the kernel's, not the API's.",
              .subject = throughput({{"type", {"fp32"}}})},
             {.title = "fp16",
              .caption = "cuBLAS with fp32 sums, on tensor cores where the card has them. CUDA devices only.",
              .subject = throughput({{"type", {"fp16"}}})},
             {.title = "Layouts",
              .caption =
                  "Each device's largest shape. N reads a matrix as stored and T transposed; A comes first.",
              .kind = ViewKind::bars,
              .subject = throughput({}, Pick::largest)}},
        .headlines = {{"GEMM fp16", throughput({{"type", {"fp16"}}, {"fill", {"random"}}}, Pick::largest),
                       true},
                      {"GEMM fp32", throughput({{"type", {"fp32"}}, {"fill", {"random"}}}, Pick::largest),
                       true}},
        .points = points,
        .footprint = footprint,
        .measure = measure,
    };
}

} // namespace gpuwb
