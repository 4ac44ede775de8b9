#include "tests/support/sessions.hpp"

#include "core/measure/statistics.hpp"

namespace gpuwb::test {
namespace {

template <class Sample>
void continue_samples(std::vector<Sample>& samples, Sample sample, double until_s, int per_second) {
    for (auto step = static_cast<double>(samples.size()); step < until_s * per_second - 0.5;
         step = static_cast<double>(samples.size())) {
        sample.span = {step / per_second, (step + 1) / per_second};
        samples.push_back(sample);
    }
}

} // namespace

Inventory example_inventory() {
    const DeviceInfo cuda{.id = "cuda:0",
                          .name = "NVIDIA H100 80GB HBM3",
                          .api = "CUDA",
                          .driver = "driver for CUDA 13.0",
                          .uuid = "00010203-0405-0607-0809-0a0b0c0d0e0f",
                          .pci_address = "0000:3b:00.0",
                          .compute_units = 132,
                          .memory_bytes = 80 * gib,
                          .max_buffer_bytes = 80 * gib,
                          .cache_bytes = 50 * mib,
                          .memory_limit_bytes_per_second = 3352e9};
    Inventory inventory{.devices = {cuda,
                                    {.id = "opencl:0",
                                     .name = cuda.name,
                                     .api = "OpenCL",
                                     .uuid = cuda.uuid,
                                     .memory_bytes = 80 * gib,
                                     .max_buffer_bytes = 20 * gib},
                                    {.id = "opencl:1",
                                     .name = "pthread",
                                     .kind = DeviceKind::cpu,
                                     .api = "OpenCL",
                                     .memory_bytes = 8 * gib,
                                     .max_buffer_bytes = 2 * gib,
                                     .shares_host_memory = true}}};
    identify_cards(inventory.devices);
    return inventory;
}

Session empty_session() {
    return {.product_version = "0.1.0",
            .started = "2026-12-25T12:00:00Z",
            .devices = example_inventory().devices};
}

void add_result(Session& session, Point point, double median, const std::string& metric, Unit unit) {
    const std::vector samples{median * 1.01, median, median * 0.99};
    const Span span{session.duration_s, session.duration_s + 1};
    session.results.push_back(
        {std::move(point), Status::ok, std::nullopt,
         Measurement{"made up", span, 1, true, {{metric, unit, samples, 0, summarise(samples)}}}});
    session.duration_s = span.end_s;
}

Point upload(const std::string& device, std::uint64_t size, const std::string& memory) {
    return {"bandwidth", device, {{"direction", "upload"}, {"memory", memory}, {"size", size}}};
}

void add_host_samples(Session& session, double until_s, HostSample sample) {
    continue_samples(session.telemetry.host, std::move(sample), until_s, 5);
}

void add_gpu_samples(Session& session, double until_s, double clock_mhz, bool capped) {
    continue_samples(session.telemetry.gpu,
                     GpuSample{{}, "cuda:0", clock_mhz, 1980, capped ? 700 : 300, 700, 60, capped, 5, 16},
                     until_s, 20);
}

Session full_session() {
    Session session = empty_session();
    session.request = {{"bandwidth"}, {"cuda:0"}, Preset::standard, {"size=8GiB, 1 TiB"}};
    session.host = {"läb", "Linux", "a \"quoted\" CPU"};
    session.problems = {{"other", "a reason", "A remedy."}};
    add_result(session, upload("cuda:0", 8 * gib), 1e11 / 3);
    session.results.push_back({upload("cuda:0", 1024 * gib), Status::unsupported, "too large"});
    add_host_samples(
        session, 1, {.cores = 2, .other_cores = 1.9, .run_queue_share = 0.5, .programs = {{"indexer", 1.8}}});
    add_gpu_samples(session, 1, 1455, true);
    session.telemetry.gaps = {{"opencl:1", "no sensor"}};
    return session;
}

} // namespace gpuwb::test
