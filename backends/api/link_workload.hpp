#pragma once

#include "backends/api/host_buffer.hpp"
#include "core/model/time.hpp"

namespace gpuwb {

/// An upload, a download or both, which must be timed and checked alike in every API. `Lane` is one
/// direction:
///
///     void start();    // may or may not wait
///     void finish();
///     void spoil();
///     void read(std::span<std::byte> into);    // the destination
template <class Lane>
class LinkWorkload final : public Workload {
public:
    /// `make_lane(upload)` gives a std::unique_ptr<Lane>.
    template <class MakeLane>
    LinkWorkload(const TransferSpec& spec, std::string method, MakeLane make_lane)
        : size_(spec.data.size()), method_(std::move(method)) {
        if (spec.direction != Direction::download) {
            lanes_.push_back(make_lane(true));
        }
        if (spec.direction != Direction::upload) {
            lanes_.push_back(make_lane(false));
        }
    }

    [[nodiscard]] std::string method() const override { return method_; }

    void take(std::span<Timing> samples, unsigned /*repeats*/) override {
        for (Timing& sample : samples) {
            const Stopwatch watch;
            std::ranges::for_each(lanes_, &Lane::start);
            std::ranges::for_each(lanes_, &Lane::finish);
            sample.round_trip_s = watch.seconds();
        }
    }

    void spoil_output() override { std::ranges::for_each(lanes_, &Lane::spoil); }
    std::uint64_t output_bytes() override { return size_ * lanes_.size(); }
    void read_output(std::span<std::byte> into) override {
        for (std::size_t i = 0; i < lanes_.size(); ++i) {
            lanes_[i]->read(into.subspan(i * size_, size_));
        }
    }

private:
    std::size_t size_;
    std::string method_;
    std::vector<std::unique_ptr<Lane>> lanes_;
};

} // namespace gpuwb
