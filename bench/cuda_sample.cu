// cuda_sample FAULT [repaired] is a small CUDA program with one planted fault, named as its finding is, or
// that program's repaired twin.
#include <cublas_v2.h>
#include <cuda.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include <nvrtc.h>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// A step of the kernel takes about 2 ns.
constexpr int steps_per_ms = 500'000;
constexpr std::size_t large_bytes = std::size_t{256} << 20;

template <class Status>
void check(Status status) {
    if (status != Status{}) {
        std::fprintf(stderr, "CUDA error %d\n", static_cast<int>(status));
        std::_Exit(1);
    }
}

__global__ void step(float* out, int steps) {
    float x = 1;
    for (int i = 0; i < steps; ++i) {
        x = x * 0.999F + 0.5F;
    }
    *out = x;
}

float* allocate(std::size_t bytes) {
    float* buffer = nullptr;
    check(cudaMalloc(&buffer, bytes));
    return buffer;
}

void launch(float* out, double ms) {
    step<<<1, 1>>>(out, static_cast<int>(ms * steps_per_ms));
}

void wait() {
    check(cudaDeviceSynchronize());
}

void compute_for(Clock::duration time) {
    for (const auto end = Clock::now() + time; Clock::now() < end;) {
    }
}

/// Compiles a kernel that no cache has seen.
CUfunction build() {
    const std::string source = "extern \"C\" __global__ void built(float* out, int steps) { float x = " +
                               std::to_string(Clock::now().time_since_epoch().count() % 1'000'003) +
                               "; for (int i = 0; i < steps; ++i) { x = x * 0.999f + 0.5f; } *out = x; }";
    nvrtcProgram program = nullptr;
    check(nvrtcCreateProgram(&program, source.c_str(), "built.cu", 0, nullptr, nullptr));
    check(nvrtcCompileProgram(program, 0, nullptr));
    std::size_t bytes = 0;
    check(nvrtcGetPTXSize(program, &bytes));
    std::string ptx(bytes, '\0');
    check(nvrtcGetPTX(program, ptx.data()));
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    check(cuModuleLoadData(&module, ptx.c_str()));
    check(cuModuleGetFunction(&function, module, "built"));
    return function;
}

void sound(float* out, bool /*repaired*/) {
    for (int i = 0; i < 200; ++i) {
        launch(out, 5);
    }
}

void starved(float* out, bool repaired) {
    for (int i = 0; i < 100; ++i) {
        compute_for(repaired ? 0ms : 25ms);
        launch(out, 8);
        wait();
    }
}

void slow_start(float* out, bool repaired) {
    for (const auto end = Clock::now() + 4s; !repaired && Clock::now() < end;) {
        build();
    }
    sound(out, repaired);
}

void recompiling(float* out, bool repaired) {
    CUfunction kept = build();
    int steps = 10 * steps_per_ms;
    void* arguments[] = {&out, &steps};
    for (int i = 0; i < 60; ++i) {
        check(cuLaunchKernel(repaired ? kept : build(), 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
        wait();
    }
}

void repeated_allocation(float* out, bool repaired) {
    for (int i = 0; i < 2000; ++i) {
        float* scratch = repaired ? out : allocate(large_bytes);
        launch(scratch, 0.3);
        if (!repaired) {
            check(cudaFree(scratch));
        }
    }
}

void pageable_copies(float* out, bool repaired) {
    const std::vector<char> pageable(large_bytes, 1);
    void* pinned = nullptr;
    check(cudaMallocHost(&pinned, large_bytes));
    for (int i = 0; i < 100; ++i) {
        check(cudaMemcpy(out, repaired ? pinned : pageable.data(), large_bytes, cudaMemcpyHostToDevice));
        launch(out, 5);
    }
}

void needless_waits(float* out, bool repaired) {
    for (int i = 0; i < 10'000; ++i) {
        compute_for(60us);
        launch(out, 0.1);
        if (!repaired) {
            wait();
        }
    }
}

void tiny_launches(float* out, bool repaired) {
    constexpr int pieces = 500'000;
    for (int i = 0; i < (repaired ? 10 : pieces); ++i) {
        compute_for(5us); // as a framework takes for each operation
        launch(out, repaired ? 0.00002 * pieces : 0.0002);
    }
}

void slow_gemm(float* out, bool repaired) {
    const int side = repaired ? 4096 : 4095;
    const float one = 1;
    const float zero = 0;
    const float* input = allocate(large_bytes);
    cublasHandle_t library = nullptr;
    check(cublasCreate(&library));
    for (int i = 0; i < 3000; ++i) {
        check(cublasGemmEx(library, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, input, CUDA_R_16F, side,
                           input, CUDA_R_16F, side, &zero, out, CUDA_R_16F, side, CUBLAS_COMPUTE_32F,
                           CUBLAS_GEMM_DEFAULT));
    }
}

// For the tracer's cost in time and in memory.

void gpu_bound(float* out, bool repaired) {
    for (int i = 0; i < 4; ++i) {
        sound(out, repaired);
    }
}

void tiny_products(float* out, bool /*repaired*/) {
    constexpr int side = 32;
    const float one = 1;
    const float zero = 0;
    const float* input = allocate(large_bytes);
    cublasHandle_t library = nullptr;
    check(cublasCreate(&library));
    for (int i = 0; i < 300'000; ++i) {
        compute_for(5us);
        check(cublasSgemm(library, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, input, side, input, side,
                          &zero, out, side));
    }
}

void many_calls(float* out, bool /*repaired*/) {
    for (int i = 0; i < 10'000'000; ++i) {
        i % 10 == 0 ? launch(out, 0) : wait();
    }
}

} // namespace

int main(int argc, char** argv) {
    const std::map<std::string, void (*)(float*, bool)> cases{{"gpu-unused", sound},
                                                              {"gpu-starved", starved},
                                                              {"start-up", slow_start},
                                                              {"recompiling", recompiling},
                                                              {"repeated-allocation", repeated_allocation},
                                                              {"pageable-copies", pageable_copies},
                                                              {"needless-waits", needless_waits},
                                                              {"tiny-launches", tiny_launches},
                                                              {"slow-gemm-kernel", slow_gemm},
                                                              {"gpu-bound", gpu_bound},
                                                              {"tiny-products", tiny_products},
                                                              {"many-calls", many_calls}};
    if (argc < 2 || cases.count(argv[1]) == 0) {
        std::fputs("usage: cuda_sample FAULT [repaired]\n", stderr);
        return 2;
    }
    const bool repaired = argc > 2;
    if (argv[1] == std::string("gpu-unused") && !repaired) {
        compute_for(1500ms);
        return 0;
    }
    cases.at(argv[1])(allocate(large_bytes), repaired);
    wait();
}
