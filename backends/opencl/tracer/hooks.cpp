#include "backends/opencl/tracer/traced_call.hpp"

#include <cstring>

// The calls that are traced. A hook is a lambda that takes a TracedCall and the call's own arguments.
namespace gpuwb::opencl::tracer {
namespace {

using Kind = OperationKind;

template <Kind Which>
constexpr auto timed = [](auto& call, auto... arguments) { return call.timed(Which, arguments...); };

// Queues. Commands have times only in a queue with profiling, so that is added, and hidden from the program.

constexpr auto create_queue = [](auto& call, cl_context context, cl_device_id device,
                                 cl_command_queue_properties bits, cl_int* error) {
    cl_command_queue queue =
        call.timed(Kind::context, context, device, bits | CL_QUEUE_PROFILING_ENABLE, error);
    const bool added = queue != nullptr && (bits & CL_QUEUE_PROFILING_ENABLE) == 0;
    queue = queue != nullptr ? queue : call.pass_on(context, device, bits, error);
    if (queue != nullptr) {
        call.tracer.guarded([&] { call.tracer.objects.add_queue(call.driver, queue, added, {}); });
    }
    return queue;
};

/// With its closing 0; empty for none.
std::vector<cl_queue_properties> list_of(const cl_queue_properties* properties) {
    std::size_t count = 0;
    while (properties != nullptr && properties[count] != 0) {
        count += 2;
    }
    return {properties, properties != nullptr ? properties + count + 1 : nullptr};
}

/// Empty if the queue has profiling already, or lives on the device.
std::vector<cl_queue_properties> with_profiling(std::vector<cl_queue_properties> list) {
    for (std::size_t i = 0; i + 1 < list.size(); i += 2) {
        if (list[i] == CL_QUEUE_PROPERTIES) {
            const bool stays = (list[i + 1] & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) != 0;
            list[i + 1] |= CL_QUEUE_PROFILING_ENABLE;
            return stays ? std::vector<cl_queue_properties>{} : list;
        }
    }
    list.resize(std::max<std::size_t>(list.size(), 1));
    list.insert(list.begin(), {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE});
    return list;
}

constexpr auto create_queue_with_properties = [](auto& call, cl_context context, cl_device_id device,
                                                 const cl_queue_properties* properties, cl_int* error) {
    std::vector<cl_queue_properties> ours;
    call.tracer.guarded([&] { ours = with_profiling(list_of(properties)); });
    cl_command_queue queue =
        ours.empty() ? nullptr : call.timed(Kind::context, context, device, ours.data(), error);
    const bool added = queue != nullptr;
    queue = added ? queue : call.timed(Kind::context, context, device, properties, error);
    if (queue != nullptr) {
        call.tracer.guarded(
            [&] { call.tracer.objects.add_queue(call.driver, queue, added, list_of(properties)); });
    }
    return queue;
};

constexpr auto get_queue_info = [](auto& call, cl_command_queue queue, cl_command_queue_info what,
                                   std::size_t room, void* value, std::size_t* size) -> cl_int {
    std::optional<std::vector<cl_queue_properties>> own;
    call.tracer.guarded([&] { own = call.tracer.objects.hidden_properties(queue); });
    if (own && what == CL_QUEUE_PROPERTIES_ARRAY &&
        call.pass_on(queue, what, std::size_t{0}, nullptr, size) == CL_SUCCESS) {
        const std::span bytes = std::as_bytes(std::span(*own));
        if (value != nullptr && room < bytes.size()) {
            return CL_INVALID_VALUE;
        }
        std::ranges::copy(bytes.first(value != nullptr ? bytes.size() : 0), static_cast<std::byte*>(value));
        if (size != nullptr) {
            *size = bytes.size();
        }
        return CL_SUCCESS;
    }
    const cl_int error = call.pass_on(queue, what, room, value, size);
    if (own && what == CL_QUEUE_PROPERTIES && error == CL_SUCCESS && value != nullptr) {
        *static_cast<cl_command_queue_properties*>(value) &=
            ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
    }
    return error;
};

constexpr auto get_profiling_info = [](auto& call, cl_event event, auto... rest) -> cl_int {
    cl_command_queue queue = nullptr;
    call.driver.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue),
                               static_cast<void*>(&queue), nullptr);
    bool hidden = false;
    call.tracer.guarded([&] { hidden = call.tracer.objects.hidden_properties(queue).has_value(); });
    return hidden ? CL_PROFILING_INFO_NOT_AVAILABLE : call.pass_on(event, rest...);
};

/// For the calls after which a program that never waits may end.
constexpr auto then_collect = [](auto& call, auto... arguments) {
    const cl_int error = call.pass_on(arguments...);
    call.tracer.guarded([&] { call.tracer.completions.collect(); });
    return error;
};

// Buffers and kernels.

constexpr auto create_buffer = [](auto& call, auto... arguments) {
    cl_mem buffer = call.timed(Kind::allocate, arguments...);
    if (buffer != nullptr) {
        call.tracer.guarded([&] { call.tracer.objects.add_buffer(buffer); });
    }
    return buffer;
};

constexpr auto retain_buffer = [](auto& call, cl_mem buffer) {
    call.tracer.guarded([&] { call.tracer.objects.retain(buffer); });
    return call.pass_on(buffer);
};

constexpr auto release_buffer = [](auto& call, cl_mem buffer) {
    bool frees = false;
    call.tracer.guarded([&] { frees = call.tracer.objects.release(buffer); });
    return frees ? call.timed(Kind::release, buffer) : call.pass_on(buffer);
};

constexpr auto allocate_svm = [](auto& call, cl_context context, cl_svm_mem_flags flags, std::size_t bytes,
                                 auto alignment) {
    void* start = call.timed(Kind::allocate, context, flags, bytes, alignment);
    if (start != nullptr) {
        call.tracer.guarded([&] { call.tracer.objects.add_pinned(start, bytes, nullptr); });
    }
    return start;
};

constexpr auto free_svm = [](auto& call, cl_context context, void* start) {
    call.tracer.guarded([&] { call.tracer.objects.remove_pinned(start); });
    call.timed(Kind::release, context, start);
};

constexpr auto set_argument = [](auto& call, cl_kernel kernel, cl_uint index, std::size_t size,
                                 const void* value) {
    const cl_int error = call.pass_on(kernel, index, size, value);
    if (error == CL_SUCCESS && size == sizeof(cl_mem) && value != nullptr) {
        cl_mem buffer = nullptr; // or any other value of that size, which is then no known buffer
        std::memcpy(static_cast<void*>(&buffer), value, size);
        call.tracer.guarded([&] { call.tracer.objects.set_argument(kernel, buffer); });
    }
    return error;
};

constexpr auto release_kernel = [](auto& call, cl_kernel kernel) {
    call.tracer.guarded([&] { call.tracer.objects.forget(kernel); });
    return call.pass_on(kernel);
};

// Commands.

std::size_t bytes_of(std::size_t bytes) {
    return bytes;
}

std::size_t bytes_of(const std::size_t* region) {
    return region != nullptr ? region[0] * region[1] * region[2] : 0;
}

/// The numbers are places among the arguments after the queue. `Host` is 0 if no host memory takes part.
template <Kind Which, std::size_t Buffer, std::size_t Size, std::size_t Host = 0, bool SizeInPixels = false>
constexpr auto transfer = [](auto& call, cl_command_queue queue, auto... rest) {
    const std::tuple arguments(rest...);
    Work work{Which, bytes_of(std::get<Size>(arguments)), std::get<Buffer>(arguments)};
    if constexpr (Host != 0) {
        work.host_address = std::get<Host>(arguments);
    }
    if (std::size_t pixel_bytes = 0; SizeInPixels && work.buffer != nullptr) {
        call.driver.clGetImageInfo(work.buffer, CL_IMAGE_ELEMENT_SIZE, sizeof pixel_bytes, &pixel_bytes,
                                   nullptr);
        work.bytes *= pixel_bytes;
    }
    return call.enqueue(work, queue, rest...);
};

/// The driver may copy all, some or none of the memory.
constexpr auto map_or_migrate = [](auto& call, cl_command_queue queue, auto... rest) {
    return call.enqueue({.kind = Kind::device_copy, .name = "Mapping, unmapping or migrating"}, queue,
                        rest...);
};

constexpr auto map_buffer = [](auto& call, cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                               cl_map_flags flags, std::size_t offset, std::size_t bytes, auto... rest) {
    void* start = map_or_migrate(call, queue, buffer, blocking, flags, offset, bytes, rest...);
    if (start != nullptr) {
        call.tracer.guarded([&] { call.tracer.objects.add_pinned(start, bytes, buffer); });
    }
    return start;
};

template <Kind Which, std::size_t Size>
constexpr auto svm_transfer = [](auto& call, cl_command_queue queue, auto... rest) {
    return call.enqueue({Which, std::get<Size>(std::tuple(rest...))}, queue, rest...);
};

std::size_t sampling_key(cl_command_queue queue, cl_kernel kernel, std::span<const std::size_t> sizes) {
    constexpr std::size_t prime = 0x100000001b3;
    std::size_t key = std::hash<void*>{}(queue)*prime + std::hash<void*>{}(kernel);
    for (const std::size_t size : sizes) {
        key = key * prime + size;
    }
    return key;
}

constexpr auto launch = [](auto& call, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                           const std::size_t* offsets, const std::size_t* sizes, auto... rest) {
    const std::size_t count = sizes != nullptr && dimensions <= 3 ? dimensions : 0;
    return call.enqueue({.kernel = kernel, .sampling_key = sampling_key(queue, kernel, {sizes, count})},
                        queue, kernel, dimensions, offsets, sizes, rest...);
};

constexpr auto launch_task = [](auto& call, cl_command_queue queue, cl_kernel kernel, auto... rest) {
    return call.enqueue({.kernel = kernel, .sampling_key = sampling_key(queue, kernel, {})}, queue, kernel,
                        rest...);
};

constexpr auto finish = [](auto& call, cl_command_queue queue) {
    const cl_int error = call.timed(Kind::wait, queue);
    if (error == CL_SUCCESS) {
        call.tracer.guarded([&] { call.note_finished(queue); });
    }
    return error;
};

// The tables.

std::array<Driver, most_drivers>& drivers() {
    static std::array<Driver, most_drivers> all{};
    return all;
}

/// Set while a hook runs, since a driver may call itself through its own table.
class Inside {
public:
    Inside() { flag() = true; }
    Inside(const Inside&) = delete;
    Inside& operator=(const Inside&) = delete;
    ~Inside() { flag() = false; }

    static bool& flag() {
        thread_local bool inside = false;
        return inside;
    }
};

template <auto Member, auto Hook, class Function = std::remove_cvref_t<decltype(Driver{}.*Member)>>
struct Entry;

template <auto Member, auto Hook, class Result, class... Arguments>
struct Entry<Member, Hook, Result(CL_API_CALL*)(Arguments...)> {
    static const char*& name() {
        static const char* text = nullptr;
        return text;
    }

    [[gnu::noinline]] static Result run(const Driver& driver, Arguments... arguments) {
        Tracer* tracer = Inside::flag() ? nullptr : Tracer::active();
        if (tracer == nullptr) {
            return (driver.*Member)(arguments...);
        }
        const Inside inside;
        static std::atomic<std::uint32_t> number = 0;
        if (number == 0) {
            tracer->guarded([&] { number = tracer->log.number_of(name()); });
        }
        TracedCall<Member> call(*tracer, driver, number);
        return Hook(call, arguments...);
    }

    template <std::size_t Index>
    static Result CL_API_CALL for_driver(Arguments... arguments) {
        return run(std::get<Index>(drivers()), arguments...);
    }

    template <std::size_t... Index>
    static auto function_for(std::size_t driver, std::index_sequence<Index...> /*all*/) {
        return std::array{&for_driver<Index>...}.at(driver);
    }
};

struct Installer {
    Driver* table;
    std::size_t entries;
    std::size_t driver;

    template <auto Member, auto Hook>
    void install(std::size_t offset, const char* name) const {
        if (offset / sizeof(void*) < entries && table->*Member != nullptr) {
            Entry<Member, Hook>::name() = name;
            table->*Member =
                Entry<Member, Hook>::function_for(driver, std::make_index_sequence<most_drivers>{});
        }
    }
};

} // namespace

#define HOOK(function, ...)                                                                                  \
    installer.install<&Driver::function, __VA_ARGS__>(offsetof(Driver, function), #function)

void install_hooks(Driver& table, std::size_t entries, std::size_t driver) {
    std::memcpy(&drivers().at(driver), &table, entries * sizeof(void*));
    const Installer installer{&table, entries, driver};
    HOOK(clCreateContext, timed<Kind::context>);
    HOOK(clCreateContextFromType, timed<Kind::context>);
    HOOK(clReleaseContext, then_collect);
    HOOK(clCreateCommandQueue, create_queue);
    HOOK(clCreateCommandQueueWithProperties, create_queue_with_properties);
    HOOK(clReleaseCommandQueue, then_collect);
    HOOK(clGetCommandQueueInfo, get_queue_info);
    HOOK(clGetEventProfilingInfo, get_profiling_info);
    HOOK(clGetEventInfo, then_collect);
    HOOK(clFinish, finish);
    HOOK(clWaitForEvents, timed<Kind::wait>);

    HOOK(clBuildProgram, timed<Kind::build>);
    HOOK(clCompileProgram, timed<Kind::build>);
    HOOK(clLinkProgram, timed<Kind::build>);
    HOOK(clCreateProgramWithBinary, timed<Kind::build>);
    HOOK(clCreateProgramWithIL, timed<Kind::build>);
    HOOK(clSetKernelArg, set_argument);
    HOOK(clReleaseKernel, release_kernel);
    HOOK(clEnqueueNDRangeKernel, launch);
    HOOK(clEnqueueTask, launch_task);

    HOOK(clCreateBuffer, create_buffer);
    HOOK(clCreateBufferWithProperties, create_buffer);
    HOOK(clCreateImage, create_buffer);
    HOOK(clCreateImage2D, create_buffer);
    HOOK(clCreateImage3D, create_buffer);
    HOOK(clCreateImageWithProperties, create_buffer);
    HOOK(clRetainMemObject, retain_buffer);
    HOOK(clReleaseMemObject, release_buffer);
    HOOK(clSVMAlloc, allocate_svm);
    HOOK(clSVMFree, free_svm);

    HOOK(clEnqueueWriteBuffer, transfer<Kind::upload, 0, 3, 4>);
    HOOK(clEnqueueReadBuffer, transfer<Kind::download, 0, 3, 4>);
    HOOK(clEnqueueWriteBufferRect, transfer<Kind::upload, 0, 4, 9>);
    HOOK(clEnqueueReadBufferRect, transfer<Kind::download, 0, 4, 9>);
    HOOK(clEnqueueWriteImage, transfer<Kind::upload, 0, 3, 6, true>);
    HOOK(clEnqueueReadImage, transfer<Kind::download, 0, 3, 6, true>);
    HOOK(clEnqueueCopyBuffer, transfer<Kind::device_copy, 1, 4>);
    HOOK(clEnqueueCopyBufferRect, transfer<Kind::device_copy, 1, 4>);
    HOOK(clEnqueueCopyImage, transfer<Kind::device_copy, 1, 4, 0, true>);
    HOOK(clEnqueueCopyImageToBuffer, transfer<Kind::device_copy, 0, 3, 0, true>);
    HOOK(clEnqueueCopyBufferToImage, transfer<Kind::device_copy, 1, 4, 0, true>);
    HOOK(clEnqueueFillBuffer, transfer<Kind::fill, 0, 4>);
    HOOK(clEnqueueFillImage, transfer<Kind::fill, 0, 3, 0, true>);
    HOOK(clEnqueueSVMMemcpy, svm_transfer<Kind::device_copy, 3>);
    HOOK(clEnqueueSVMMemFill, svm_transfer<Kind::fill, 3>);
    HOOK(clEnqueueMapBuffer, map_buffer);
    HOOK(clEnqueueMapImage, map_or_migrate);
    HOOK(clEnqueueUnmapMemObject, map_or_migrate);
    HOOK(clEnqueueMigrateMemObjects, map_or_migrate);
    HOOK(clEnqueueSVMMap, map_or_migrate);
    HOOK(clEnqueueSVMUnmap, map_or_migrate);
}

void remove_hooks(Driver& table, std::size_t entries, std::size_t driver) {
    std::memcpy(&table, &drivers().at(driver), entries * sizeof(void*));
}

} // namespace gpuwb::opencl::tracer
