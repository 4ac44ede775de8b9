#include "backends/opencl/tracer/objects.hpp"

#include "core/model/device.hpp"
#include "core/model/lists.hpp"

#include <utility>

namespace gpuwb::opencl::tracer {
namespace {

template <class Function, class Object>
std::string text_of(Function get_info, Object object, cl_uint what) {
    std::size_t bytes = 0;
    get_info(object, what, 0, nullptr, &bytes);
    std::string text(bytes + 1, '\0');
    get_info(object, what, bytes, text.data(), nullptr);
    text.resize(text.find('\0'));
    return text;
}

} // namespace

Queue Objects::add_queue(const Driver& driver, cl_command_queue queue, bool profiling_added,
                         std::vector<cl_queue_properties> properties) {
    cl_device_id device = nullptr;
    cl_device_type type = 0;
    cl_bool unified = CL_FALSE;
    cl_uint maker = 0;
    cl_command_queue_properties bits = 0;
    std::string name;
    if (driver.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                                     static_cast<void*>(&device), nullptr) == CL_SUCCESS) {
        driver.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
        driver.clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, nullptr);
        driver.clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID, sizeof maker, &maker, nullptr);
        driver.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof bits, &bits, nullptr);
        name = text_of(driver.clGetDeviceInfo, device, CL_DEVICE_NAME);
    }
    const bool on_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
    const std::scoped_lock lock(mutex_);
    const auto device_number = static_cast<std::uint16_t>(add_once(devices_, device));
    log_->describe_device(device_number, {name, on_cpu});
    auto& entry = queues_[queue];
    const auto number =
        entry.first.number != 0 ? entry.first.number : static_cast<std::uint32_t>(queues_.size());
    entry = {{number, device_number, on_cpu, on_cpu || unified == CL_TRUE, profiling_added,
              maker == vendor::nvidia && (bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0},
             std::move(properties)};
    return entry.first;
}

Queue Objects::queue_of(const Driver& driver, cl_command_queue queue) {
    if (const std::scoped_lock lock(mutex_); queues_.contains(queue)) {
        return queues_.at(queue).first;
    }
    return add_queue(driver, queue, false, {}); // made by an extension's function, which has no hook
}

std::optional<std::vector<cl_queue_properties>> Objects::hidden_properties(cl_command_queue queue) {
    const std::scoped_lock lock(mutex_);
    const auto found = queues_.find(queue);
    return found != queues_.end() && found->second.first.profiling_added ? std::optional(found->second.second)
                                                                         : std::nullopt;
}

void Objects::add_buffer(cl_mem buffer) {
    const std::scoped_lock lock(mutex_);
    buffers_[buffer] = {};
}

void Objects::retain(cl_mem buffer) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = buffers_.find(buffer); found != buffers_.end()) {
        ++found->second.references;
    }
}

bool Objects::release(cl_mem buffer) {
    const std::scoped_lock lock(mutex_);
    const auto found = buffers_.find(buffer);
    if (found == buffers_.end() || --found->second.references > 0) {
        return false;
    }
    if (found->second.mapped) {
        std::erase_if(pinned_, [&](const auto& range) { return range.second.owner == buffer; });
    }
    buffers_.erase(found);
    return true;
}

bool Objects::first_use(cl_mem buffer) {
    const std::scoped_lock lock(mutex_);
    const auto found = buffers_.find(buffer);
    return found != buffers_.end() && !std::exchange(found->second.used, true);
}

// A range stays after it is unmapped: programs go on using it, and drivers keep it pinned.
void Objects::add_pinned(const void* start, std::size_t bytes, cl_mem owner) {
    const std::scoped_lock lock(mutex_);
    const auto found = buffers_.find(owner);
    if (found != buffers_.end()) {
        found->second.mapped = true;
    }
    if (found != buffers_.end() || owner == nullptr) {
        pinned_[reinterpret_cast<std::uintptr_t>(start)] = {bytes, owner};
    }
}

void Objects::remove_pinned(const void* start) {
    const std::scoped_lock lock(mutex_);
    pinned_.erase(reinterpret_cast<std::uintptr_t>(start));
}

CopyMemory Objects::memory_at(const void* address, const Queue& queue) {
    const auto place = reinterpret_cast<std::uintptr_t>(address);
    const std::scoped_lock lock(mutex_);
    if (auto range = pinned_.upper_bound(place); range != pinned_.begin()) {
        --range;
        if (place - range->first < range->second.bytes) {
            return CopyMemory::pinned;
        }
    }
    return queue.shares_host_memory ? CopyMemory::shared : CopyMemory::pageable;
}

void Objects::set_argument(cl_kernel kernel, cl_mem buffer) {
    if (first_use(buffer)) {
        const std::scoped_lock lock(mutex_);
        kernels_[kernel].new_buffer = true;
    }
}

Launch Objects::launch_of(const Driver& driver, cl_kernel kernel) {
    std::unique_lock lock(mutex_);
    if (kernels_[kernel].name == 0) {
        lock.unlock();
        const std::uint32_t name =
            log_->number_of(text_of(driver.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME));
        lock.lock();
        kernels_[kernel].name = name;
    }
    Launch& launch = kernels_[kernel];
    return {launch.name, std::exchange(launch.new_buffer, false)};
}

void Objects::forget(cl_kernel kernel) {
    const std::scoped_lock lock(mutex_);
    kernels_.erase(kernel);
}

} // namespace gpuwb::opencl::tracer
