#include "core/experiments/peer/peer.hpp"

#include "core/measure/interleaving.hpp"

namespace gpuwb::peer {
namespace {

PointFacts facts(const Result& result) {
    const Params& params = result.point.params;
    if (!is_between_cards(key::route.find(params).value_or(Route::direct))) {
        return {.leading_metric = metric::slowdown,
                .run_to_run = 1.5,
                .run_to_run_on_cpu = run_to_run_from_rest,
                .starts_own_load = true};
    }
    const std::uint64_t size = key::size.find(params).value_or(0);
    if (size < least_rate_bytes) {
        return {.leading_metric = metric::copy_time,
                .run_to_run = run_to_run_of_host_calls,
                .crosses_to_peer = true};
    }
    return {.leading_metric = metric::throughput, .work = static_cast<double>(size), .crosses_to_peer = true};
}

double sampling_seconds(const Params& params, const SamplingPolicy& policy) {
    return is_between_cards(key::route.of(params)) ? policy.budget_s : interleaving_seconds(policy);
}

View matrix(const char* title, const char* question, const std::string& caption, Route route,
            const char* metric_id) {
    return {.title = title,
            .question = question,
            .caption =
                caption +
                " Each row is a source, and a redder cell is further from the best. Every byte is verified.",
            .kind = ViewKind::heat_map,
            .subject = {.metrics = {metric_id}, .filter = {key::route.is(route)}, .x = {key::size.name}},
            .across = key::to.name,
            .is_matrix = true};
}

std::vector<View> views() {
    const std::string direct = "With peer access on CUDA; on OpenCL the driver chooses the way.";
    const std::string staged = "A download into pinned memory, and then an upload from it.";
    return {matrix("Direct", "How fast does one card copy to another?", direct, Route::direct,
                   metric::throughput),
            matrix("Via host", "How fast is a copy through the host's memory?", staged, Route::through_host,
                   metric::throughput),
            matrix("Direct latency", "How long does a small copy between cards take?", direct, Route::direct,
                   metric::copy_time),
            matrix("Latency via host", "How long does a small copy through the host take?", staged,
                   Route::through_host, metric::copy_time),
            {.title = "All at once",
             .question = "Do the cards share a link to the host?",
             .caption =
                 "Each device's pinned transfers while the others rest, and while they all transfer too. "
                 "With links of their own, the two bars are equal.",
             .kind = ViewKind::bars,
             .subject = {.metrics = {metric::alone, metric::together}}},
            {.title = "PCIe tree",
             .caption =
                 "Cards under one switch share its link to the root port. Each link is the fastest that both "
                 "its ends allow. Only root can read ACS, and a virtual machine mostly hides the tree.",
             .kind = ViewKind::pcie_tree,
             .subject = {.metrics = {metric::throughput}}}};
}

} // namespace

Experiment experiment() {
    return {.id = test_id,
            .title = "Peer",
            .question = "How well do several cards work together?",
            .on_request = true,
            .method_id = "peer-1",
            .parameters = {{.name = key::route.name,
                            .label = "Route",
                            .help = "from card to card, or between the host and all cards at once",
                            .choices = all_names<Route>()},
                           {.name = key::to.name,
                            .label = "To device",
                            .help = "the number in the other device's id, such as 1 for cuda:1",
                            .min = 0,
                            .max = 255,
                            .in_words = "to device {}"},
                           {.name = key::size.name,
                            .label = "Size",
                            .help = "bytes moved at a time",
                            .unit = Unit::bytes,
                            .max = 64 * gib}},
            .metrics = {{metric::throughput, "Throughput", Unit::bytes_per_second, Better::higher},
                        {metric::copy_time, "Time per copy", Unit::seconds, Better::lower},
                        {metric::slowdown, "Slowdown", Unit::ratio, Better::lower},
                        {metric::alone, "Alone", Unit::bytes_per_second, Better::higher},
                        {metric::together, "All at once", Unit::bytes_per_second, Better::higher}},
            .views = views(),
            .points = plan,
            .footprint = footprint,
            .measure = measure,
            .seconds = sampling_seconds,
            .facts = facts,
            .explain = explain};
}

} // namespace gpuwb::peer
