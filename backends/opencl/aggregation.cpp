#include "backends/api/aggregation.hpp"

#include "backends/opencl/context.hpp"
#include "sources.hpp"

#include <algorithm>

namespace gpuwb::opencl {
namespace {

constexpr std::uint64_t local_slot_bytes = 6 * sizeof(cl_uint);
constexpr std::size_t gpu_group_size = 256;

class Aggregation final : public DeviceTimedWorkload {
public:
    Aggregation(Context& context, const AggregationSpec& spec)
        : DeviceTimedWorkload(context), keys_(context.upload(std::as_bytes(spec.keys))),
          values_(context.upload(std::as_bytes(spec.values))),
          table_(context.allocate(spec.table_slots() * sizeof(Group))),
          count_(context.allocate(sizeof(cl_uint))), max_groups_(spec.max_groups) {
        const auto slots = static_cast<cl_uint>(spec.table_slots());
        const cl_ulong rows = spec.keys.size();
        const bool shared = spec.strategy == Strategy::shared;
        // A CPU runs a group's work-items one after the other, and would stride through the input once for
        // each.
        const bool cpu = context.is_cpu();
        steps_ = {
            make_step("clear", slots, gpu_group_size),
            make_step(shared ? "aggregate_shared" : "aggregate_global",
                      std::min<std::uint64_t>(rows, context.device().getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>() *
                                                        (cpu ? 1 : 2048)),
                      cpu ? 1 : gpu_group_size),
            make_step("write_dense", slots, gpu_group_size)};

        set_arguments(steps_[0].kernel, table_, slots, count_);
        if (shared) {
            // A sparse table keeps probes short. Drivers keep a little local memory for themselves.
            const std::uint64_t room = context.device().getInfo<CL_DEVICE_LOCAL_MEM_SIZE>() - 256;
            local_slots_ = static_cast<cl_uint>(std::min(8 * spec.max_groups + 256, room / local_slot_bytes));
            set_arguments(steps_[1].kernel, keys_, values_, rows, table_, slots,
                          cl::Local(local_slots_ * local_slot_bytes), local_slots_);
        } else {
            set_arguments(steps_[1].kernel, keys_, values_, rows, table_, slots);
        }
        set_arguments(steps_[2].kernel, table_, slots, allocate_output(max_groups_ * sizeof(Group)),
                      static_cast<cl_uint>(max_groups_), count_);
    }

    [[nodiscard]] std::string method() const override { return aggregation_method(local_slots_); }

    std::uint64_t output_bytes() override {
        cl_uint count = 0;
        context().read(count_, std::as_writable_bytes(std::span(&count, 1)));
        return dense_bytes(count, max_groups_);
    }

private:
    struct Step {
        cl::Kernel kernel;
        std::size_t items = 0;
        std::size_t group_size = 0;
    };

    Step make_step(const char* name, std::uint64_t items, std::size_t wanted_group_size) const {
        const bool wide = has_extension(context().device(), "cl_khr_int64_base_atomics");
        const cl::Kernel kernel = context().kernel(sources::aggregation, name, wide ? "-DWIDE_ATOMICS" : "");
        const std::size_t group_size = context().group_size(kernel, wanted_group_size);
        return {kernel, pieces(items, group_size) * group_size, group_size};
    }

    [[nodiscard]] unsigned steps() const override { return static_cast<unsigned>(steps_.size()); }

    void enqueue(unsigned step, cl::Event* event) override {
        const auto& [kernel, items, group_size] = steps_[step];
        context().launch(kernel, items, group_size, event);
    }

    cl::Buffer keys_;
    cl::Buffer values_;
    cl::Buffer table_;
    cl::Buffer count_;
    std::uint64_t max_groups_;
    cl_uint local_slots_ = 0;
    std::vector<Step> steps_;
};

} // namespace

std::unique_ptr<Workload> make_aggregation(Context& context, const AggregationSpec& spec) {
    if (context.device().getInfo<CL_DEVICE_ENDIAN_LITTLE>() == CL_FALSE) {
        throw Unsupported("the aggregation kernels need a little-endian device");
    }
    return std::make_unique<Aggregation>(context, spec);
}

} // namespace gpuwb::opencl
