#include "backends/api/aggregation.hpp"

#include "backends/cuda/aggregation_kernels.hpp"
#include "backends/cuda/workloads.hpp"

namespace gpuwb::cuda {
namespace {

class Aggregation final : public DeviceTimedWorkload {
public:
    Aggregation(Stream& stream, const cudaDeviceProp& device, const AggregationSpec& spec)
        : DeviceTimedWorkload(stream), keys_(stream.upload(std::as_bytes(spec.keys))),
          values_(stream.upload(std::as_bytes(spec.values))),
          table_(allocate(spec.table_slots() * sizeof(Group))), count_(allocate(sizeof(std::uint32_t))) {
        allocate_output(spec.max_groups * sizeof(Group));
        job_ = {.keys = static_cast<const std::uint32_t*>(keys_.get()),
                .values = static_cast<const std::uint32_t*>(values_.get()),
                .rows = spec.keys.size(),
                .table = table_.get(),
                .table_slots = static_cast<std::uint32_t>(spec.table_slots()),
                .dense = output(),
                .max_groups = static_cast<std::uint32_t>(spec.max_groups),
                .dense_count = static_cast<std::uint32_t*>(count_.get())};
        check(configure_aggregation(job_, spec.strategy == Strategy::shared, device),
              "sizing the aggregation");
    }

    [[nodiscard]] std::string method() const override { return aggregation_method(job_.shared_slots); }

    std::uint64_t output_bytes() override {
        std::uint32_t count = 0;
        stream().copy(&count, count_.get(), sizeof count);
        return dense_bytes(count, job_.max_groups);
    }

private:
    void enqueue() override { check(launch_aggregation(stream().get(), job_), "launching the aggregation"); }

    DeviceMemory keys_;
    DeviceMemory values_;
    DeviceMemory table_;
    DeviceMemory count_;
    AggregationJob job_;
};

} // namespace

std::unique_ptr<Workload> make_aggregation(Stream& stream, const cudaDeviceProp& device,
                                           const AggregationSpec& spec) {
    return std::make_unique<Aggregation>(stream, device, spec);
}

} // namespace gpuwb::cuda
