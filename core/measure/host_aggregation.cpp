#include "core/measure/host_aggregation.hpp"

#include "core/model/time.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace gpuwb {
namespace {

class HostAggregation final : public Workload {
public:
    explicit HostAggregation(const AggregationSpec& spec)
        : spec_(spec), table_(std::bit_ceil(2 * spec.max_groups + 256)) {
        dense_.reserve(spec.max_groups);
    }

    [[nodiscard]] std::string method() const override {
        return "one thread of the host, with open addressing";
    }

    void take(std::span<Timing> samples, unsigned repeats) override {
        for (Timing& sample : samples) {
            const Stopwatch watch;
            for (unsigned i = 0; i < repeats; ++i) {
                aggregate();
            }
            sample.device_s = watch.seconds() / repeats;
        }
    }

    void spoil_output() override { dense_.clear(); }
    std::uint64_t output_bytes() override { return dense_.size() * sizeof(Group); }
    void read_output(std::span<std::byte> into) override {
        std::ranges::copy(std::as_bytes(std::span(dense_)), into.begin());
    }

private:
    /// A slot with no rows is empty.
    void aggregate() {
        std::ranges::fill(table_, Group{});
        const std::uint64_t mask = table_.size() - 1;
        const int shift = std::countl_zero(mask);
        for (std::size_t row = 0; row < spec_.keys.size(); ++row) {
            const std::uint64_t key = spec_.keys[row];
            const std::uint64_t value = spec_.values[row];
            std::uint64_t slot = key * 0x9e3779b97f4a7c15 >> shift;
            for (std::uint64_t probe = 0; probe < mask && table_[slot].key != key && table_[slot].count != 0;
                 ++probe) {
                slot = (slot + 1) & mask;
            }
            Group& group = table_[slot];
            group = {key, group.count + 1, group.sum + value, group.sum_of_squares + value * value};
        }
        dense_.clear();
        std::ranges::copy_if(table_, std::back_inserter(dense_),
                             [](const Group& group) { return group.count > 0; });
    }

    AggregationSpec spec_;
    std::vector<Group> table_;
    std::vector<Group> dense_;
};

} // namespace

std::unique_ptr<Workload> make_host_aggregation(const AggregationSpec& spec) {
    return std::make_unique<HostAggregation>(spec);
}

} // namespace gpuwb
