#pragma once

#include "backends/cuda/blas.hpp"

namespace gpuwb::cuda {

/// A product through cuBLASLt, by any of the algorithms that its heuristic proposes.
class LtProduct {
public:
    /// The arguments outlive it. Throws Unsupported if there is no algorithm.
    LtProduct(Stream& stream, const Blas& blas, const BlasProduct& product);

    /// 0 is the heuristic's first choice.
    void enqueue(std::uint32_t candidate) const;
    /// Times the candidates in turn, several times round, and gives the one with the best median.
    [[nodiscard]] std::uint32_t fastest() const;
    [[nodiscard]] std::string configuration(std::uint32_t candidate) const;

private:
    using Layout = Owned<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;

    [[nodiscard]] cublasStatus_t try_enqueue(std::uint32_t candidate) const;

    Stream* stream_;
    const Blas* blas_;
    const BlasProduct* product_;
    Owned<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> operation_;
    std::array<Layout, 3> layouts_; ///< Of A, B and C.
    std::vector<cublasLtMatmulHeuristicResult_t> candidates_;
};

} // namespace gpuwb::cuda
