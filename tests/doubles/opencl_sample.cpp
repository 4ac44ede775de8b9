// opencl_sample FAULT [repaired] is a small OpenCL program with one planted fault, named as its finding is,
// or that program's repaired twin. It runs on the first GPU, or else on any device.
#include <CL/cl.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// A step of the kernel takes about 2 ns on a CPU and on a GPU.
constexpr int steps_per_ms = 500'000;
constexpr std::size_t large_bytes = std::size_t{48} << 20;

void check(cl_int error) {
    if (error != CL_SUCCESS) {
        std::fprintf(stderr, "OpenCL error %d\n", error);
        std::_Exit(1);
    }
}

cl_device_id choose_device() {
    std::array<cl_platform_id, 8> platforms{};
    cl_uint count = 0;
    check(clGetPlatformIDs(platforms.size(), platforms.data(), &count));
    for (const cl_device_type type :
         {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}}) {
        for (cl_uint i = 0; i < count; ++i) {
            if (cl_device_id device = nullptr;
                clGetDeviceIDs(platforms.at(i), type, 1, &device, nullptr) == CL_SUCCESS) {
                return device;
            }
        }
    }
    check(CL_DEVICE_NOT_FOUND);
    return nullptr;
}

void compute_for(Clock::duration time) {
    for (const auto end = Clock::now() + time; Clock::now() < end;) {
    }
}

/// No driver's cache has seen it.
std::string new_number() {
    return std::to_string(Clock::now().time_since_epoch().count() % 1'000'000'007);
}

struct Program {
    [[nodiscard]] cl_mem buffer(std::size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE) const {
        cl_int error = 0;
        cl_mem made = clCreateBuffer(context, flags, bytes, nullptr, &error);
        check(error);
        return made;
    }

    /// Each work-item makes a chain of `steps` multiplications, and writes to a page of its own.
    [[nodiscard]] cl_kernel build(const std::string& name, const std::string& seed = "1") const {
        const std::string source = "kernel void " + name +
                                   "(global float* out, int steps) { float x = " + seed +
                                   ".0f; for (int i = 0; i < steps; ++i) { x = x * 0.999f + 0.5f; }"
                                   " out[get_global_id(0) * 1024] = x; }";
        const char* text = source.c_str();
        cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
        check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
        return clCreateKernel(program, name.c_str(), nullptr);
    }

    void launch(cl_kernel which, double ms, cl_mem out = nullptr, std::size_t items = 1) const {
        const auto steps = static_cast<int>(ms * steps_per_ms);
        const std::size_t group = 1;
        out = out != nullptr ? out : result;
        check(clSetKernelArg(which, 0, sizeof(cl_mem), static_cast<const void*>(&out)));
        check(clSetKernelArg(which, 1, sizeof steps, &steps));
        check(clEnqueueNDRangeKernel(queue, which, 1, nullptr, &items, &group, 0, nullptr, nullptr));
    }

    void wait() const { check(clFinish(queue)); }

    [[nodiscard]] bool shares_host_memory() const {
        cl_bool shares = CL_FALSE;
        clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof shares, &shares, nullptr);
        return shares == CL_TRUE;
    }

    cl_device_id device = choose_device();
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    cl_mem result = buffer(4096);
    cl_kernel kernel = build("advance");
};

void sound(const Program& program, bool /*repaired*/) {
    for (int i = 0; i < 100; ++i) {
        program.launch(program.kernel, 5);
    }
}

template <bool Sleeps>
void starved(const Program& program, bool repaired) {
    for (int i = 0; i < 60; ++i) {
        if (!repaired) {
            Sleeps ? std::this_thread::sleep_for(25ms) : compute_for(25ms);
        }
        program.launch(program.kernel, 8);
        program.wait();
    }
}

void slow_start(const Program& program, bool repaired) {
    std::string name = "unused";
    for (const auto end = Clock::now() + 2500ms; !repaired && Clock::now() < end;) {
        clReleaseKernel(program.build(name += "x", new_number()));
    }
    sound(program, repaired);
}

void recompiling(const Program& program, bool repaired) {
    for (int i = 0; i < 6; ++i) {
        program.launch(repaired ? program.kernel : program.build("advance", new_number()), 80);
        program.wait();
    }
}

void repeated_allocation(const Program& program, bool repaired) {
    cl_mem kept = program.buffer(large_bytes);
    // A new buffer costs a CPU some 10 ms of page faults, and a GPU under 1 ms.
    const int steps = program.shares_host_memory() ? 60 : 1200;
    for (int i = 0; i < steps; ++i) {
        cl_mem scratch = repaired ? kept : program.buffer(large_bytes);
        program.launch(program.kernel, 0, scratch, large_bytes / 4096);
        program.launch(program.kernel, 360.0 / steps);
        program.wait();
        if (!repaired) {
            check(clReleaseMemObject(scratch));
        }
    }
}

void pageable_copies(const Program& program, bool repaired) {
    const std::vector<char> pageable(large_bytes, 1);
    const void* pinned =
        clEnqueueMapBuffer(program.queue, program.buffer(large_bytes, CL_MEM_ALLOC_HOST_PTR), CL_TRUE,
                           CL_MAP_WRITE, 0, large_bytes, 0, nullptr, nullptr, nullptr);
    cl_mem input = program.buffer(large_bytes);
    for (int i = 0; i < 80; ++i) {
        if (!repaired || !program.shares_host_memory() || i == 0) {
            check(clEnqueueWriteBuffer(program.queue, input, CL_TRUE, 0, large_bytes,
                                       repaired ? pinned : pageable.data(), 0, nullptr, nullptr));
        }
        program.launch(program.kernel, 4, input);
    }
}

void needless_waits(const Program& program, bool repaired) {
    for (int i = 0; i < 2000; ++i) {
        compute_for(150us);
        program.launch(program.kernel, 0.25);
        if (!repaired) {
            program.wait();
        }
    }
}

void tiny_launches(const Program& program, bool repaired) {
    constexpr int pieces = 100'000;
    for (int i = 0; i < (repaired ? 10 : pieces); ++i) {
        program.launch(program.kernel, repaired ? 0.00002 * pieces : 0.0002);
    }
}

/// The kernels only bear the names that CLBlast gives its own.
void slow_gemm(const Program& program, bool repaired) {
    cl_kernel pad = program.build("CopyPadMatrix");
    cl_kernel product = program.build("Xgemm");
    for (int i = 0; i < 50; ++i) {
        if (!repaired) {
            program.launch(pad, 10);
        }
        program.launch(product, 10);
    }
}

/// Prints what a tracer could give away.
void look_for_a_tracer(const Program& program, bool /*repaired*/) {
    cl_command_queue_properties properties = 0;
    clGetCommandQueueInfo(program.queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, nullptr);
    program.launch(program.kernel, 1);
    cl_event event = nullptr;
    float value = 0;
    check(clEnqueueReadBuffer(program.queue, program.result, CL_TRUE, 0, sizeof value, &value, 0, nullptr,
                              &event));
    cl_ulong time = 0;
    cl_uint platforms = 0;
    clGetPlatformIDs(0, nullptr, &platforms);
    const cl_int profiling =
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr);
    const cl_int bad_launch = clEnqueueNDRangeKernel(program.queue, program.kernel, 9, nullptr, nullptr,
                                                     nullptr, 0, nullptr, nullptr);
    std::printf("properties %d, profiling %d, bad launch %d, release %d, platforms %u, result %g\n",
                static_cast<int>(properties), profiling, bad_launch, clReleaseEvent(event), platforms,
                static_cast<double>(value));
}

void crash(const Program& program, bool repaired) {
    sound(program, repaired);
    program.wait();
    std::abort();
}

void never_wait(const Program& program, bool repaired) {
    sound(program, repaired);
    clFlush(program.queue);
    std::this_thread::sleep_for(1s);
    std::_Exit(0);
}

void refused_launches(const Program& program, bool /*repaired*/) {
    for (int i = 0; i < 10; ++i) {
        clEnqueueNDRangeKernel(program.queue, program.kernel, 9, nullptr, nullptr, nullptr, 0, nullptr,
                               nullptr);
    }
}

// For the tracer's cost in time and in memory.

void gpu_bound(const Program& program, bool repaired) {
    for (int i = 0; i < 8; ++i) {
        sound(program, repaired);
    }
}

void many_calls(const Program& program, bool /*repaired*/) {
    for (int i = 0; i < 10'000'000; ++i) {
        i % 10 == 0 ? program.launch(program.kernel, 0) : program.wait();
    }
}

} // namespace

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape)
    const std::vector<std::string> words(argv + 1, argv + argc);
    const std::map<std::string, void (*)(const Program&, bool)> cases{
        {"sound", sound},
        {"gpu-unused", sound},
        {"gpu-starved", starved<false>},
        {"asleep", starved<true>},
        {"start-up", slow_start},
        {"recompiling", recompiling},
        {"repeated-allocation", repeated_allocation},
        {"pageable-copies", pageable_copies},
        {"needless-waits", needless_waits},
        {"tiny-launches", tiny_launches},
        {"slow-gemm-kernel", slow_gemm},
        {"look-for-a-tracer", look_for_a_tracer},
        {"crash", crash},
        {"never-wait", never_wait},
        {"refused-launches", refused_launches},
        {"gpu-bound", gpu_bound},
        {"many-calls", many_calls}};
    if (words.empty() || !cases.contains(words[0])) {
        std::fputs("usage: opencl_sample FAULT [repaired]\n", stderr);
        return 2;
    }
    const bool repaired = words.size() > 1;
    if (words[0] == "gpu-unused" && !repaired) {
        compute_for(1200ms);
        return 0;
    }
    const Program program;
    cases.at(words[0])(program, repaired);
    program.wait();
}
