#include "tests/doubles/linked_cards.hpp"

#include <atomic>
#include <thread>
#include <utility>

namespace gpuwb {
namespace {

constexpr double link_bytes_per_second = 20e9;

class Copy final : public Workload {
public:
    struct Way {
        double bytes_per_second = link_bytes_per_second;
        bool is_shared = false;
        bool is_lossy = false;
    };

    Copy(std::span<const std::byte> data, Way way) : data_(data), copy_(data.size()), way_(way) {}

    [[nodiscard]] std::string method() const override { return "made-up times"; }
    void take(std::span<Timing> samples, unsigned /*repeats*/) override {
        for (Timing& sample : samples) {
            // A transfer on the shared link is slowed if another has begun since the one before last did.
            static std::atomic<std::uint64_t> begun = 0;
            const std::uint64_t number = way_.is_shared ? ++begun : 0;
            const bool is_slowed =
                way_.is_shared && number - std::exchange(numbers_[0], std::exchange(numbers_[1], number)) > 2;
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
            sample.round_trip_s =
                5e-6 + static_cast<double>(data_.size()) / way_.bytes_per_second * (is_slowed ? 2 : 1);
            const bool drops = way_.is_lossy && ++copies_ % 2 == 0;
            std::ranges::copy(data_.first(data_.size() - (drops ? 1 : 0)), copy_.begin());
        }
    }
    void spoil_output() override { std::ranges::fill(copy_, std::byte{spoil_byte}); }
    std::uint64_t output_bytes() override { return copy_.size(); }
    void read_output(std::span<std::byte> into) override { std::ranges::copy(copy_, into.begin()); }

private:
    std::span<const std::byte> data_;
    std::vector<std::byte> copy_;
    Way way_;
    std::uint64_t copies_ = 0;
    std::array<std::uint64_t, 2> numbers_{};
};

class LinkedCard final : public Device {
public:
    LinkedCard(std::size_t index, std::string fault) : index_(index), fault_(std::move(fault)) {}

    using Device::prepare;
    std::unique_ptr<Workload> prepare(const TransferSpec& spec) override {
        return std::make_unique<Copy>(spec.data, Copy::Way{.is_shared = fault_ == "shared" && index_ < 2});
    }
    std::unique_ptr<Workload> prepare(const PeerSpec& spec) override {
        const std::string fault = !spec.through_host && index_ + spec.destination == 1 ? fault_ : "";
        if (fault == "no-access") {
            throw Unsupported("no peer access", {CauseKind::no_peer_access});
        }
        return std::make_unique<Copy>(
            spec.data, Copy::Way{.bytes_per_second = link_bytes_per_second / (spec.through_host ? 2
                                                                              : fault == "slow" ? 10
                                                                                                : 1),
                                 .is_lossy = fault == "lossy" && index_ == 0});
    }
    std::unique_ptr<Workload> prepare(const LaunchSpec& /*spec*/) override {
        throw Unsupported("no launches");
    }
    std::unique_ptr<Workload> prepare(const GemmSpec& /*spec*/) override { throw Unsupported("no GEMM"); }
    std::unique_ptr<Workload> prepare(const AggregationSpec& /*spec*/) override {
        throw Unsupported("no aggregation");
    }

private:
    std::size_t index_;
    std::string fault_;
};

} // namespace

Inventory list_linked_cards() {
    Inventory inventory;
    for (const char* address : {"0000:03:00.0", "0000:04:00.0", "0000:81:00.0"}) {
        inventory.devices.push_back({.name = "Linked",
                                     .api = "Test",
                                     .pci_address = address,
                                     .compute_units = 1,
                                     .memory_bytes = 4 << 20,
                                     .max_buffer_bytes = 1 << 20});
    }
    return inventory;
}

std::unique_ptr<Device> open_linked_card(std::size_t index, const std::string& fault) {
    return std::make_unique<LinkedCard>(index, fault);
}

} // namespace gpuwb
