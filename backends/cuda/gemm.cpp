#include "backends/cuda/workloads.hpp"
#include "core/model/units.hpp"

#include <cublas_v2.h>
#include <fmt/core.h>

namespace gpuwb::cuda {
namespace {

void check_blas(cublasStatus_t status, const char* operation) {
    if (status == CUBLAS_STATUS_SUCCESS) {
        return;
    }
    const std::string message =
        fmt::format("{}: {} ({})", operation, cublasGetStatusString(status), cublasGetStatusName(status));
    if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH ||
        status == CUBLAS_STATUS_ALLOC_FAILED) {
        throw Unsupported(message);
    }
    throw std::runtime_error(message);
}

} // namespace

class Blas {
public:
    explicit Blas(Stream& stream) : workspace_(allocate(workspace_bytes)) {
        cublasHandle_t handle = nullptr;
        check_blas(cublasCreate(&handle), "cublasCreate");
        handle_.reset(handle);
        // Setting the stream resets the workspace, so it comes first.
        check_blas(cublasSetStream(handle, stream.get()), "cublasSetStream");
        check_blas(cublasSetWorkspace(handle, workspace_.get(), workspace_bytes), "cublasSetWorkspace");
        check_blas(cublasGetVersion(handle, &version_), "cublasGetVersion");
    }

    [[nodiscard]] cublasHandle_t get() const { return handle_.get(); }
    [[nodiscard]] std::string version() const {
        return fmt::format("{}.{}.{}", version_ / 10000, version_ / 100 % 100, version_ % 100);
    }

private:
    static constexpr std::uint64_t workspace_bytes = 32 * mib; // what NVIDIA advises for Hopper

    DeviceMemory workspace_;
    Owned<cublasHandle_t, cublasDestroy> handle_;
    int version_ = 0;
};

namespace {

class Gemm final : public DeviceTimedWorkload {
public:
    Gemm(Stream& stream, const Blas& blas, const GemmSpec& spec)
        : DeviceTimedWorkload(stream), blas_(&blas), shape_(spec.shape), a_(stream.upload(spec.a)),
          b_(stream.upload(spec.b)) {
        allocate_output(shape_.c_bytes());
    }

    [[nodiscard]] std::string method() const override { return fmt::format("cuBLAS {}", blas_->version()); }

private:
    void enqueue() override {
        const auto operation = [](bool transpose) { return transpose ? CUBLAS_OP_T : CUBLAS_OP_N; };
        const auto side = [](std::uint64_t length) { return static_cast<int>(length); };
        const cudaDataType type = shape_.type == ElementType::fp16 ? CUDA_R_16F : CUDA_R_32F;
        const float alpha = 1;
        const float beta = 0;
        check_blas(cublasGemmEx(blas_->get(), operation(shape_.transpose_a), operation(shape_.transpose_b),
                                side(shape_.m), side(shape_.n), side(shape_.k), &alpha, a_.get(), type,
                                side(shape_.a_stored_rows()), b_.get(), type, side(shape_.b_stored_rows()),
                                &beta, output(), type, side(shape_.m), CUBLAS_COMPUTE_32F,
                                CUBLAS_GEMM_DEFAULT),
                   "cublasGemmEx");
    }

    const Blas* blas_;
    GemmShape shape_;
    DeviceMemory a_;
    DeviceMemory b_;
};

} // namespace

std::shared_ptr<Blas> make_blas(Stream& stream) {
    return std::make_shared<Blas>(stream);
}

std::unique_ptr<Workload> make_gemm(Stream& stream, const Blas& blas, const GemmSpec& spec) {
    return std::make_unique<Gemm>(stream, blas, spec);
}

} // namespace gpuwb::cuda
