// A driver that misbehaves on request. Its one device runs `latency` only, and the point's size picks the
// fault; FAULTY_STAGE=list or open makes it crash there instead.
#include "backends/api/plugin.hpp"

#include <csignal>
#include <cstring>
#include <iostream>
#include <thread>
#include <utility>

#include <unistd.h>

namespace gpuwb {
namespace {

enum Fault : std::uint64_t {
    crash = 5,
    hang,
    wrong_data,
    chatter,
    driver_error,
    backward_timer,
    interrupt_parent,
    kill_parent
};

[[noreturn]] void die() {
    std::cerr << "faulty driver: giving up\n";
    std::abort();
}

void die_at(std::string_view stage) {
    const char* chosen = std::getenv("FAULTY_STAGE"); // NOLINT(concurrency-mt-unsafe): nothing sets it
    if (chosen != nullptr && stage == chosen) {
        die();
    }
}

void misbehave(std::uint64_t fault) {
    switch (fault) {
    case crash:
        die();
    case chatter:
        std::cout << "{\"done\":{}}\nnot JSON\n" << std::flush;
        return;
    case driver_error:
        throw std::runtime_error("the device fell off the bus");
    case interrupt_parent:
    case kill_parent:
        // Twice, as an impatient user would.
        for (const pid_t parent : {getppid(), getppid()}) {
            kill(parent, fault == kill_parent ? SIGKILL : SIGINT);
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
        [[fallthrough]];
    case hang:
        std::this_thread::sleep_for(std::chrono::minutes(2));
        return;
    default:
        return;
    }
}

class Launch final : public Workload {
public:
    explicit Launch(const LaunchSpec& spec) : fault_(spec.buffer_bytes), token_(spec.first_token) {
        misbehave(fault_);
    }

    [[nodiscard]] std::string method() const override { return "made-up times"; }
    void take(std::span<Timing> samples, unsigned /*repeats*/) override {
        for (Timing& sample : samples) {
            ++token_;
            sample = {1e-6, 3e-6, fault_ == backward_timer && token_ % 2 == 0 ? -1e-6 : 2e-6};
        }
    }
    void spoil_output() override {}
    std::uint64_t output_bytes() override { return 2 * sizeof token_; }
    void read_output(std::span<std::byte> into) override {
        const std::array tokens{token_, fault_ == wrong_data ? token_ - 1 : token_};
        std::memcpy(into.data(), tokens.data(), sizeof tokens);
    }

private:
    std::uint64_t fault_;
    std::uint32_t token_;
};

class FaultyDevice final : public Device {
public:
    using Device::prepare;
    std::unique_ptr<Workload> prepare(const LaunchSpec& spec) override {
        return std::make_unique<Launch>(spec);
    }
    std::unique_ptr<Workload> prepare(const TransferSpec& /*spec*/) override {
        throw Unsupported("no transfers");
    }
    std::unique_ptr<Workload> prepare(const GemmSpec& /*spec*/) override { throw Unsupported("no GEMM"); }
    std::unique_ptr<Workload> prepare(const AggregationSpec& /*spec*/) override {
        throw Unsupported("no aggregation");
    }
};

class FaultyBackend final : public Backend {
public:
    Inventory list() override {
        // As an OpenCL loader does with its list of drivers, it spoils what it has read.
        if (char* once = std::getenv("FAULTY_ONCE")) { // NOLINT(concurrency-mt-unsafe): no thread runs yet
            if (std::exchange(*once, '\0') == '\0') {
                die();
            }
        }
        die_at("list");
        return {{{.name = "Faulty <b>\x1b[2J",
                  .api = "Test",
                  .compute_units = 1,
                  .memory_bytes = 1 << 20,
                  .max_buffer_bytes = 1 << 20}}};
    }
    std::unique_ptr<Device> open(std::size_t /*index*/) override {
        die_at("open");
        return std::make_unique<FaultyDevice>();
    }
};

} // namespace
} // namespace gpuwb

const gpuwb::Plugin* gpuwb_plugin() {
    return &gpuwb::plugin_of<gpuwb::FaultyBackend>;
}
