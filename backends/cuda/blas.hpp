#pragma once

#include "backends/cuda/runtime.hpp"
#include "core/model/units.hpp"

#include <cublasLt.h>
#include <cublas_v2.h>

namespace gpuwb::cuda {

/// Throws Unsupported for what this card or shape cannot do, and std::runtime_error for any other failure.
void check_blas(cublasStatus_t status, const char* operation);

/// A cuBLAS handle, which serves cuBLASLt too, and its workspace.
class Blas {
public:
    static constexpr std::uint64_t workspace_bytes = 32 * mib; // what NVIDIA advises for Hopper

    explicit Blas(Stream& stream);

    [[nodiscard]] cublasHandle_t get() const { return handle_.get(); }
    [[nodiscard]] cublasLtHandle_t lt() const { return reinterpret_cast<cublasLtHandle_t>(handle_.get()); }
    [[nodiscard]] void* workspace() const { return workspace_.get(); }
    [[nodiscard]] std::string version() const;

private:
    DeviceMemory workspace_;
    Owned<cublasHandle_t, cublasDestroy> handle_;
    int version_ = 0;
};

/// A product in cuBLAS's terms; the pointers are to device memory.
struct BlasProduct {
    BlasProduct(const GemmShape& of, const void* a_memory, const void* b_memory, void* c_memory);

    GemmShape shape;
    const void* a;
    const void* b;
    void* c;
    cublasOperation_t a_operation;
    cublasOperation_t b_operation;
    cudaDataType input_type = CUDA_R_32F;
    cudaDataType output_type = CUDA_R_32F;
    cudaDataType scale_type = CUDA_R_32F;
    cublasComputeType_t compute_type = CUBLAS_COMPUTE_32F;
    // 1 and 0 in the scale's type, in the low bytes.
    std::uint64_t one = 0x3f800000;
    std::uint64_t zero = 0;
};

} // namespace gpuwb::cuda
