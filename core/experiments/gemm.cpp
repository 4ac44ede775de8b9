#include "core/experiments/catalogue.hpp"
#include "core/experiments/gemm_points.hpp"
#include "core/measure/bench.hpp"
#include "core/measure/fastest_order.hpp"
#include "core/measure/gemm_problem.hpp"
#include "core/measure/paired.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

constexpr std::uint64_t largest_side = 1 << 20;

GemmShape shape_of(const Params& params) {
    const std::string& layout = choice(params, "layout");
    return {.m = amount(params, "m"),
            .n = amount(params, "n"),
            .k = amount(params, "k"),
            .transpose_a = layout.starts_with('T'),
            .transpose_b = layout.ends_with('T'),
            .type = choice_as<ElementType>(params, "type"),
            .fp16_sums = choice_if_any(params, "accumulator") == "fp16"};
}

/// A row-major matrix is its own transpose to BLAS, so row-major C = A B is asked for as B A.
GemmSpec spec_of(const GemmOperands& operands, GemmShape shape, const Params& params) {
    if (choice_if_any(params, "order") != "row") {
        return operands.spec(shape);
    }
    std::swap(shape.m, shape.n);
    std::swap(shape.transpose_a, shape.transpose_b);
    return {shape, operands.b.span(), operands.a.span()};
}

double flop_of(const GemmShape& shape) {
    return 2 * static_cast<double>(shape.m * shape.n) * static_cast<double>(shape.k);
}

/// With every side a multiple of 16 bytes, as the fast kernels need; nothing if that is so already.
std::optional<GemmShape> padded(GemmShape shape) {
    const std::uint64_t step = 16 / size_of(shape.type);
    const bool aligned = shape.m % step == 0 && shape.n % step == 0 && shape.k % step == 0;
    for (std::uint64_t* side : {&shape.m, &shape.n, &shape.k}) {
        *side = (*side + step - 1) / step * step;
    }
    return aligned ? std::nullopt : std::optional(shape);
}

Footprint footprint(const Params& params) {
    const GemmShape shape = shape_of(params);
    const std::uint64_t a = shape.m * shape.k * size_of(shape.type);
    const std::uint64_t b = shape.k * shape.n * size_of(shape.type);
    const std::uint64_t c = shape.c_bytes();
    if (params.contains("algorithm") || padded(shape)) {
        return {.device_buffers = {a, b, c, a, b, c}, .host_bytes = 3 * (a + b) + c};
    }
    return {.device_buffers = {a, b, c}, .host_bytes = 2 * (a + b) + c};
}

/// A large product drives a card into its power cap, and the clock then takes a quarter of a second to come
/// to rest. Sampled on the way there, equal layouts would differ. Tensor cores draw the most, and so need the
/// least work for it. A search has kept the card busy for long enough to set its clock moving too. Even at
/// rest, an H100 cuts its clock by up to a tenth, for up to 0.2 s in each second. Samples that meet such a
/// dip go on until it is the lesser part of them. A product of a few GFLOP stays under the cap, but gets one
/// such correction, mostly within its first tenth of a second.
AtLeast times_for(const GemmShape& shape, bool search) {
    const bool fp32 = shape.type == ElementType::fp32;
    if (search || flop_of(shape) >= (fp32 ? 1e11 : 1e10)) {
        return {.warm_up_s = 0.25, .sampling_s = 0.24, .budget_s = 0.45, .level_within = 0.01};
    }
    if (!fp32 && flop_of(shape) >= 3e9) {
        return {.warm_up_s = 0.12, .budget_s = 0.3, .level_within = 0.01};
    }
    return {};
}

/// Samples `workload`, and in turn with it `other` if there is one, which gives the metric `other_id`.
Measurement sample(Workload& workload, const std::optional<GemmSpec>& other, const char* other_id,
                   const GemmShape& shape, AtLeast at_least, Bench& bench) {
    const double flop = flop_of(shape);
    const auto rate_of = [flop](const Samples& samples) {
        return throughput_metric(samples, &Timing::device_s, flop, Unit::flop_per_second);
    };
    // A test that borrows this one looks for slow samples, so none may be dropped.
    const bool peak = bench.device().api == "CUDA" && !bench.is_borrowed();
    FastestOrder fastest(workload, peak);
    if (!other) {
        Samples samples = bench.sample(fastest, &Timing::device_s, Repeats::as_needed, at_least);
        samples.measurement.metrics = {rate_of(samples)};
        return samples.measurement;
    }
    const auto second = bench.prepare(*other);
    FastestOrder fastest_second(*second, peak);
    Paired pair(fastest, fastest_second);
    Samples samples = bench.sample(pair, &Timing::device_s, Repeats::as_needed, at_least);
    check_rounded_product(*other, bench.output_of(*second));
    samples.measurement.metrics = {rate_of(samples), rate_of(pair.second_samples())};
    samples.measurement.metrics.back().id = other_id;
    return samples.measurement;
}

Measurement measure(const Params& params, Bench& bench) {
    const GemmShape shape = shape_of(params);
    const Fill fill = choice(params, "fill") == "zeros" ? Fill::zeros : Fill::random;
    const auto key =
        fmt::format("{} {} {} {} {}", shape.m, shape.n, shape.k, name_of(shape.type), choice(params, "fill"));
    const auto& [timed, exact] = bench.input(key, [&] {
        return std::pair(make_operands(shape, fill), make_operands(shape, Fill::small_integers));
    });

    GemmSpec spec = spec_of(timed, shape, params);
    const bool search = choice_if_any(params, "algorithm") == "search";
    std::optional<GemmSpec> other;
    std::optional<GemmOperands> padded_operands;
    if (search) {
        other = spec;
        spec.candidate = GemmSpec::fastest_candidate;
    } else if (const auto larger = padded(shape); larger && bench.device().api == "CUDA") {
        other = spec_of(padded_operands.emplace(make_operands(*larger, fill)), *larger, params);
    }
    auto workload = bench.prepare(spec);
    Measurement measurement =
        sample(*workload, other, search ? "default" : "padded", shape, times_for(shape, search), bench);
    check_rounded_product(spec, bench.output_of(*workload));
    measurement.call = workload->call();

    // A bound on rounding can be afforded for a few elements only, and says little about a product of zeros.
    spec = spec_of(exact, shape, params);
    spec.candidate = workload->candidate();
    workload.reset();
    workload = bench.prepare(spec);
    workload->spoil_output();
    Timing unused;
    workload->take({&unused, 1}, 1);
    check_exact_product(spec, bench.output_of(*workload));
    return measurement;
}

/// Of the library's default calls.
Subject throughput(Filter filter, Pick pick = Pick::all, bool (*keeps)(const Params&) = nullptr) {
    filter["algorithm"] = {""};
    return {.metrics = {"throughput"},
            .filter = std::move(filter),
            .x = {"m", "n", "k"},
            .pick = pick,
            .ceiling = Ceiling::arithmetic,
            .keeps = keeps};
}

bool has_cliff_sides(const Params& params) {
    return amount_if_any(params, "n") == cliff_side && amount_if_any(params, "k") == cliff_side;
}

bool is_no_cliff(const Params& params) {
    return !has_cliff_sides(params) || amount_if_any(params, "m") == cliff_side;
}

std::vector<View> views() {
    Subject cliffs = throughput({{"type", {"fp16"}}, {"layout", {"NN"}}}, Pick::all, has_cliff_sides);
    cliffs.x = {"m"};
    Subject types = throughput({{"layout", {"TN"}}}, Pick::largest);
    types.pick_per = {"type", "accumulator"};
    types.ceiling = Ceiling::none;
    return {{.title = "fp32",
             .question = "How fast does it multiply fp32 matrices?",
             .caption = "CUDA runs cuBLAS. OpenCL runs the workbench's own tiled kernel, which is no tuned "
                        "library: a gap between them is the "
                        "kernel's, not the API's.",
             .subject = throughput({{"type", {"fp32"}}})},
            {.title = "fp16",
             .question = "How fast does it multiply fp16 matrices?",
             .caption = "cuBLAS with fp32 sums, on tensor cores where the card has them. CUDA devices only.",
             .subject = throughput({{"type", {"fp16"}}, {"accumulator", {""}}}, Pick::all, is_no_cliff),
             .api = "CUDA"},
            {.title = "Layouts",
             .question = "Does the matrices' layout matter?",
             .caption = "N reads a matrix as stored and T transposed; A comes first. A cell is darker the "
                        "further it falls behind the best "
                        "layout in its row.",
             .kind = ViewKind::heat_map,
             .subject = throughput({}),
             .across = "layout"},
            {.title = "Types",
             .question = "What do smaller number types gain?",
             .caption =
                 "Each type's largest shape as TN, the one layout that every type has. int8 counts "
                 "integer operations. Compare bars of one shape only: a small product is slower in any type.",
             .kind = ViewKind::bars,
             .subject = types},
            {.title = "Cliffs",
             .question = "What does an awkward size cost?",
             .caption = "fp16 with n = k = 2048. Where m is no multiple of 8, a slower kernel runs; where "
                        "one more tile starts a new wave, most of "
                        "the card waits for it. The quick check has only m = 2048. CUDA devices only.",
             .subject = cliffs,
             .even_x = true,
             .api = "CUDA"},
            {.title = "Search",
             .question = "Is the library's default kernel its fastest?",
             .caption = "The fastest of cuBLASLt's candidates, timed afresh in turn with cuBLAS's default, "
                        "whose bar stands below it. "
                        "CUDA devices only.",
             .kind = ViewKind::bars,
             .subject = {.metrics = {"throughput", "default"}, .x = {"m", "n", "k"}},
             .api = "CUDA"},
            {.title = "Kernels",
             .caption = "What each call launched. Waves are tiles, times split-K, per SM; Filled is the "
                        "share of the SMs that have a tile, "
                        "averaged over the waves.",
             .kind = ViewKind::calls,
             .subject = {.metrics = {"throughput"}, .x = {"m", "n", "k"}}}};
}

Parameter side(const std::string& name, const std::string& help) {
    return {.name = name, .label = name, .help = help, .max = largest_side};
}

Headline headline(const std::string& type) {
    return {"GEMM " + type,
            throughput({{"type", {type}}, {"fill", {"random"}}, {"accumulator", {""}}}, Pick::largest), true};
}

} // namespace

Experiment gemm_experiment() {
    return {
        .id = "gemm",
        .title = "GEMM",
        .question = "How fast does it multiply matrices, and what slows it?",
        .parameters = {{.name = "type",
                        .label = "Type",
                        .help = "the elements of A and B; OpenCL has fp32 only",
                        .choices = all_names<ElementType>()},
                       {.name = "layout",
                        .label = "Layout",
                        .help = "whether A and B are transposed, as in BLAS",
                        .choices = gemm_layouts()},
                       side("m", "rows of C; a side that is not set follows the first that is"),
                       side("n", "columns of C"),
                       side("k", "terms in each sum"),
                       {.name = "fill",
                        .label = "Fill",
                        .help = "zeros draw less power than real data, and so can run faster",
                        .choices = {"random", "zeros"}},
                       {.name = "accumulator",
                        .label = "Sums",
                        .help = "for fp16; with fp16 sums it is cublasHgemm",
                        .choices = {"fp32", "fp16"},
                        .in_words = "{} sums"},
                       {.name = "order",
                        .label = "Order",
                        .help = "row-major data is passed with the operands swapped",
                        .choices = {"column", "row"},
                        .in_words = "{}-major"},
                       {.name = "algorithm",
                        .label = "Algorithm",
                        .help = "cuBLAS's own choice, or the fastest of cuBLASLt's candidates",
                        .choices = {"default", "search"}}},
        .metrics = {{"throughput", "Throughput", Unit::flop_per_second, Better::higher},
                    {"padded", "If padded", Unit::flop_per_second, Better::higher},
                    {"default", "By default", Unit::flop_per_second, Better::higher}},
        .views = views(),
        .headlines = {headline("fp16"), headline("fp32")},
        .points = gemm_points,
        .footprint = footprint,
        .measure = measure,
    };
}

} // namespace gpuwb
