#pragma once

#include "backends/api/backend.hpp"
#include "core/model/time.hpp"

namespace gpuwb {

/// The order of a LaunchSpec's launches, which must be the same in every API for their figures to compare.
/// The clocks are read by the backend, beside its own calls.
class LaunchWorkload : public Workload {
public:
    explicit LaunchWorkload(const LaunchSpec& spec) : spec_(spec), token_(spec.first_token) {}

    /// All the bare launches come first, so that the device's timer is not in their way.
    void take(std::span<Timing> samples, unsigned /*repeats*/) final {
        for (const std::size_t slot : {bare_slot, timed_slot}) {
            std::uint32_t token = token_;
            bool has_buffer = has_run_;
            for (Timing& sample : samples) {
                if (spec_.fresh_buffer || !has_buffer) {
                    renew_buffer(slot, spec_.buffer_bytes);
                    has_buffer = true;
                }
                if (slot == bare_slot) {
                    launch_bare(++token, sample);
                } else {
                    sample.device_s = launch_timed(++token);
                }
            }
            if (slot == bare_slot && spec_.style == LaunchStyle::empty) {
                store(token);
            }
        }
        token_ += static_cast<std::uint32_t>(samples.size());
        has_run_ = true;
    }

    std::uint64_t output_bytes() final { return 2 * token_bytes; }

    void read_output(std::span<std::byte> into) final {
        read_token(bare_slot, into.first(token_bytes));
        read_token(timed_slot, into.last(token_bytes));
    }

protected:
    static constexpr std::size_t bare_slot = 0;
    static constexpr std::size_t timed_slot = 1;
    static constexpr std::size_t token_bytes = sizeof(std::uint32_t);

    [[nodiscard]] LaunchStyle style() const { return spec_.style; }

    /// Frees the slot's buffer and allocates another without touching it.
    virtual void renew_buffer(std::size_t slot, std::uint64_t bytes) = 0;
    /// Launches into `bare_slot`, waits, and fills in `enqueue_s` and `round_trip_s`.
    virtual void launch_bare(std::uint32_t token, Timing& timing) = 0;
    /// Launches into `bare_slot`, and waits.
    virtual void store(std::uint32_t token) = 0;
    /// Launches into `timed_slot` and returns the device's time.
    virtual double launch_timed(std::uint32_t token) = 0;
    virtual void read_token(std::size_t slot, std::span<std::byte> into) = 0;

private:
    LaunchSpec spec_;
    std::uint32_t token_;
    bool has_run_ = false;
};

} // namespace gpuwb
