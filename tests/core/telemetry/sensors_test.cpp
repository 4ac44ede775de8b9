#include "core/telemetry/host_info.hpp"
#include "core/telemetry/host_sensor.hpp"
#include "core/telemetry/nvml_sensor.hpp"
#include "tests/support/sessions.hpp"
#include "tests/support/system.hpp"

namespace gpuwb::test {
namespace {

using testing::HasSubstr;

/// A /proc with two CPUs. Process 10 is the worker, and 9 the window.
class Host : public testing::Test {
protected:
    void set_cpus(int busy_0, int idle_0, int busy_1, int idle_1) const {
        const auto line = [](const std::string& name, int busy, int idle) {
            return name + " " + std::to_string(busy) + " 0 0 " + std::to_string(idle) + " 0 0 0 0 0 0\n";
        };
        root.write("proc/stat", line("cpu ", busy_0 + busy_1, idle_0 + idle_1) +
                                    line("cpu0", busy_0, idle_0) + line("cpu1", busy_1, idle_1) + "intr 5\n");
    }
    void set_process(int pid, const std::string& name, int ticks, int children_ticks = 0) const {
        root.write("proc/" + std::to_string(pid) + "/stat",
                   std::to_string(pid) + " (" + name + ") R 1 1 1 0 -1 0 0 0 0 0 " + std::to_string(ticks) +
                       " 0 " + std::to_string(children_ticks) + " 0 20 0\n");
    }
    [[nodiscard]] HostSensor start() const {
        set_cpus(0, 0, 0, 0);
        return {root.path(), {{10, 9}, 10}, 0};
    }

    Scratch root;
};

TEST_F(Host, OurOwnWorkIsNoBackgroundLoad) {
    root.write("proc/self/task/10/schedstat", "5 0 5\n");
    HostSensor sensor = start();
    set_cpus(100, 0, 100, 0);
    set_process(10, "gpuwb", 140, 30);
    set_process(9, "gpu-workbench", 20);
    root.write("proc/self/task/10/schedstat", "5 250000000 5\n");
    EXPECT_EQ(sensor.read(1), (HostSample{{0, 1}, 2, 0.1, 0.25}));
}

TEST_F(Host, NamesTheBusiestOtherPrograms) {
    HostSensor sensor = start();
    std::optional<HostSample> sample;
    for (const int second : {1, 2}) {
        set_cpus(100 * second, 0, 100 * second, 0);
        set_process(10, "gpuwb", 50 * second);
        set_process(20, "a) (b", 50 * second);
        set_process(21, "a) (b", 50 * second);
        set_process(30, "make", 45 * second);
        set_process(40, "sshd", 5 * second);
        sample = sensor.read(second);
    }
    EXPECT_EQ(sample, (HostSample{{1, 2}, 2, 1.5, std::nullopt, {{"a) (b", 1}, {"make", 0.45}}}));
}

TEST_F(Host, CountsOnlyTheCpusThatWeMayUse) {
    root.write("proc/self/status", "Name:\tgpuwb\nCpus_allowed_list:\t1,4-7\n");
    HostSensor sensor = start();
    set_cpus(100, 0, 0, 100);
    EXPECT_EQ(sensor.read(1), (HostSample{{0, 1}, 1, 0}));
}

TEST_F(Host, AFrozenOrMissingAccountIsUnknownNotQuietNorBusy) {
    HostSensor sensor = start();
    EXPECT_EQ(sensor.read(1), std::nullopt);
    root.write("proc/stat", "nonsense");
    EXPECT_EQ(sensor.read(2), std::nullopt);
}

TEST_F(Host, FreeMemoryHeedsAContainersLimit) {
    EXPECT_EQ(read_free_memory(root.path()), std::nullopt);
    root.write("proc/meminfo", "MemTotal: 9999999 kB\nMemAvailable:   8388608 kB\n");
    root.write("proc/self/cgroup", "0::/job/step\n");
    root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
    EXPECT_EQ(read_free_memory(root.path()), 8 * gib);
    root.write("sys/fs/cgroup/job/memory.max", "2147483648\n");
    EXPECT_EQ(read_free_memory(root.path()), 2 * gib);
}

TEST_F(Host, IsDescribedFromWhatCanBeRead) {
    root.write("etc/os-release", "NAME=x\nPRETTY_NAME=\"Debian 12\"\n");
    root.write("proc/sys/kernel/osrelease", "6.1.0\n");
    EXPECT_EQ(describe(read_host_info(root.path())), "an unnamed host (Debian 12, Linux 6.1.0)");
}

TEST(Nvml, FallsBackToOlderCallsAndLeavesTheRestUnknown) {
    const NvmlSensor sensor(example_inventory().devices[0], (doubles_folder() / "libfake_nvml.so").c_str());
    EXPECT_EQ(sensor.read({1, 2}), (GpuSample{.span = {1, 2},
                                              .card = "cuda:0",
                                              .core_clock_mhz = 1455,
                                              .power_w = 699.5,
                                              .power_capped = true}));
}

TEST(Nvml, NeverReadsAnotherCard) {
    const DeviceInfo other{.id = "cuda:0", .pci_address = "0000:01:00.0"};
    EXPECT_THAT(message_of<NoSensor>(
                    [&] { std::ignore = NvmlSensor(other, (doubles_folder() / "libfake_nvml.so").c_str()); }),
                HasSubstr("does not know this card"));
    EXPECT_THAT(message_of<NoSensor>([&] { std::ignore = NvmlSensor(other, "libabsent.so"); }),
                HasSubstr("not installed"));
}

} // namespace
} // namespace gpuwb::test
