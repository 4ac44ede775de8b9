#include "core/model/session.hpp"

#include "core/model/text.hpp"

namespace gpuwb {

std::string product_version() {
    return GPUWB_VERSION;
}

std::string describe(const HostInfo& host) {
    std::vector<std::string> details{host.system, host.cpu};
    std::erase(details, "");
    const std::string name = host.name.empty() ? "an unnamed host" : host.name;
    return details.empty() ? name : name + " (" + join(details, "; ") + ")";
}

std::size_t Session::count(Status status) const {
    return std::ranges::count(results, status, &Result::status);
}

std::size_t Session::failures() const {
    return std::ranges::count_if(results, is_failure, &Result::status);
}

std::string Session::label_of(const std::string& device_id) const {
    const DeviceInfo* device = find_device(devices, device_id);
    return device != nullptr ? short_label(*device, devices) : device_id;
}

} // namespace gpuwb
