#include "core/views/readings.hpp"

#include "core/model/averages.hpp"
#include "core/model/text.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

using Text = std::optional<std::string>;

Text number(std::optional<double> value, std::string_view unit, int decimals = 0) {
    return value ? Text(fmt::format("{:.{}f} {}", *value, decimals, unit)) : std::nullopt;
}

Text percent(std::optional<double> share) {
    return share ? Text(format_percent(*share)) : std::nullopt;
}

Text quantity(std::optional<double> value, Unit unit) {
    return value ? Text(format_quantity(*value, unit)) : std::nullopt;
}

/// `first`, followed by `link` and `second` if that is known too.
Text with(const Text& first, std::string_view link, const Text& second) {
    return first && second ? fmt::format("{}{}{}", *first, link, *second) : first;
}

Readings table_of(std::string title, std::initializer_list<std::pair<const char*, Text>> rows) {
    Readings readings{std::move(title), {.columns = {{"Sensor"}, {"Reading"}}}};
    for (const auto& [sensor, text] : rows) {
        readings.table.rows.push_back({{sensor}, {text.value_or("unknown")}});
    }
    return readings;
}

Text busiest(const HostSample& host, double ProgramLoad::* field, double least) {
    std::vector<std::string> names;
    for (const ProgramLoad& program : host.programs) {
        if (program.*field >= least) {
            names.push_back(program.name);
        }
    }
    return names.empty() ? std::nullopt : Text(join(names));
}

Text other_cpu(const HostSample& host) {
    return host.cores > 0 ? Text(fmt::format("{:.1f} of {}", host.other_cores, counted(host.cores, "core")))
                          : std::nullopt;
}

Text quota(const HostSample& host) {
    if (!host.quota_cores) {
        return host.throttled_share ? Text("none") : std::nullopt;
    }
    return with(number(host.quota_cores, "cores", 2), ", stopped ", percent(host.throttled_share));
}

Readings host_readings(const Session& session, const Watch& watch) {
    const HostSample host = host_average(session.telemetry, {watch.span}).value_or(HostSample{});
    const auto& baselines = session.telemetry.baselines;
    const HostSettings settings = baselines.empty() ? HostSettings{} : baselines.back().settings;
    const Text space = with(quantity(settings.free_disk_bytes, Unit::bytes), " of ",
                            quantity(settings.disk_bytes, Unit::bytes));
    Readings readings = table_of(
        "Host",
        {{"Other programs' CPU", with(other_cpu(host), ": ", busiest(host, &ProgramLoad::cores, 0.1))},
         {"Other programs' disk", with(quantity(host.other_disk_bytes_per_second, Unit::bytes_per_second),
                                       ": ", busiest(host, &ProgramLoad::disk_bytes_per_second, 1e5))},
         {"Busiest disk", percent(host.disk_busy_share)},
         {"Stalls: CPU, I/O, memory",
          with(with(percent(host.cpu_stall_share), ", ", percent(host.io_stall_share)), ", ",
               percent(host.memory_stall_share))},
         {"Taken by a hypervisor", number(host.stolen_cores, "cores", 1)},
         {"CPU quota", quota(host)},
         {"Free disk space", with(space, " for the ", with(settings.disk_folder, " ", "folder"))},
         {"CPU governor", with(settings.governor, ", by ", settings.frequency_driver)},
         {"Energy preference", settings.energy_preference},
         {"Platform profile", settings.platform_profile},
         {"Power source",
          settings.on_battery ? Text(*settings.on_battery ? "battery" : "mains") : std::nullopt},
         {"PCIe ASPM policy", settings.aspm_policy}});
    if (!watch.command.empty()) {
        const Readings own =
            table_of("", {{"The program's CPU", number(host.own_cores, "cores", 1)},
                          {"Its wait for a core", percent(host.run_queue_share)},
                          {"Its disk", quantity(host.own_disk_bytes_per_second, Unit::bytes_per_second)}});
        readings.table.rows.insert(readings.table.rows.begin(), own.table.rows.begin(), own.table.rows.end());
    }
    return readings;
}

Text caps(const GpuSample& gpu) {
    if (!gpu.power_capped && !gpu.heat_capped) {
        return std::nullopt;
    }
    const bool power = gpu.power_capped == true;
    const bool heat = gpu.heat_capped == true;
    const std::string text = power && heat ? "power and heat" : power ? "power" : heat ? "heat" : "none";
    return gpu.caps_inferred ? text + ", by the readings" : text;
}

std::string clients(const GpuSample& gpu) {
    std::vector<std::string> names;
    for (const GpuClient& client : gpu.others) {
        names.push_back(with(client.name.empty() ? "unnamed" : client.name, " ", percent(client.busy_share))
                            .value_or(""));
    }
    return !names.empty() ? join(names) : gpu.others_complete ? "none" : "none seen, but some may be hidden";
}

Readings card_readings(const DeviceInfo& device, const GpuSample& gpu) {
    const bool linked = gpu.link_generation && gpu.link_width;
    return table_of(
        fmt::format("{} ({}, {})", device.name, device.pci_address.value_or("no address"), device.driver),
        {{"Core clock",
          with(number(gpu.core_clock_mhz, "MHz"), " of ", number(gpu.max_core_clock_mhz, "MHz"))},
         {"Memory clock", number(gpu.memory_clock_mhz, "MHz")},
         {"Power", number(gpu.power_w, "W")},
         {"Power limit",
          with(number(gpu.power_limit_w, "W"), ", by default ", number(gpu.default_power_limit_w, "W"))},
         {"Temperature", number(gpu.temperature_c, "°C")},
         {"Held back by", caps(gpu)},
         {"Busy", percent(gpu.busy_share)},
         {"Link", linked ? Text(fmt::format("PCIe {} x{}{}", gpu.link_generation.value_or(0),
                                            gpu.link_width.value_or(0),
                                            gpu.busy_share > 0.1 ? "" : " (may rise under load)"))
                         : std::nullopt},
         {"Other processes", clients(gpu)}});
}

} // namespace

std::vector<Readings> readings_of(const Session& session) {
    if (!session.watch) {
        return {};
    }
    std::vector<Readings> all{host_readings(session, *session.watch)};
    for (const DeviceInfo& device : session.devices) {
        all.push_back(card_readings(
            device,
            gpu_average(session.telemetry, device.card, {session.watch->span}).value_or(GpuSample{})));
    }
    return all;
}

std::string readings_line(const Session& session) {
    const std::vector<Span> spans{session.watch.value_or(Watch{}).span};
    std::vector<std::string> parts;
    if (const auto host = host_average(session.telemetry, spans)) {
        parts.push_back("Other programs use " + other_cpu(*host).value_or("no CPU"));
    }
    for (const DeviceInfo& device : session.devices) {
        const GpuSample gpu = gpu_average(session.telemetry, device.card, spans).value_or(GpuSample{});
        if (const Text text = with(with(number(gpu.core_clock_mhz, "MHz"), ", ", number(gpu.power_w, "W")),
                                   ", ", number(gpu.temperature_c, "°C"))) {
            parts.push_back(fmt::format("{} is at {}", card_label(device.card, session.devices), *text));
        }
    }
    return join(parts, "; ");
}

} // namespace gpuwb
