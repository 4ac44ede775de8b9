#include "backends/api/link_workload.hpp"
#include "backends/cuda/kernels.hpp"
#include "backends/cuda/workloads.hpp"

namespace gpuwb::cuda {
namespace {

std::shared_ptr<void> allocate_host(HostMemory kind, std::uint64_t bytes) {
    if (kind == HostMemory::pinned || kind == HostMemory::mapped) {
        return allocate_pinned(bytes);
    }
    std::shared_ptr<void> pages = allocate_pages(bytes);
    if (kind == HostMemory::pageable) {
        return pages;
    }
    const cudaError_t status = cudaHostRegister(pages.get(), bytes, cudaHostRegisterDefault);
    if (status == cudaErrorNotSupported) {
        cudaGetLastError();
        throw Unsupported("this system cannot register host memory");
    }
    check(status, "cudaHostRegister");
    return {pages.get(), [pages](void* memory) { cudaHostUnregister(memory); }};
}

/// One direction. The second of two has a stream of its own, so that they overlap.
class Lane {
public:
    Lane(Stream& stream, const TransferSpec& spec, bool upload)
        : own_stream_(spec.direction == Direction::both && !upload ? std::make_unique<Stream>() : nullptr),
          stream_(own_stream_ ? own_stream_.get() : &stream), upload_(upload),
          by_kernel_(spec.memory == HostMemory::mapped), vectors_(vectors_of(spec.data.size())),
          device_(allocate(vectors_ * read_vector_bytes)),
          host_(spec.data, allocate_host(spec.memory, vectors_ * read_vector_bytes)) {
        if (!upload_) {
            stream_->copy(device_.get(), host_.bytes().data(), host_.bytes().size());
        }
    }

    void start() {
        const void* source = upload_ ? host_.bytes().data() : device_.get();
        if (by_kernel_) {
            check(launch_copy(stream_->get(), destination(), source, vectors_), "launching copy");
        } else {
            check(cudaMemcpyAsync(destination(), source, host_.bytes().size(), cudaMemcpyDefault,
                                  stream_->get()),
                  "cudaMemcpyAsync");
        }
    }
    void finish() { stream_->finish(); }
    void spoil() {
        upload_ ? stream_->fill(device_.get(), Workload::spoil_byte, host_.bytes().size()) : host_.spoil();
    }
    void read(std::span<std::byte> into) { stream_->copy(into.data(), destination(), into.size()); }

private:
    void* destination() { return upload_ ? device_.get() : host_.bytes().data(); }

    std::unique_ptr<Stream> own_stream_;
    Stream* stream_;
    bool upload_;
    bool by_kernel_;
    std::uint64_t vectors_;
    DeviceMemory device_;
    HostBuffer host_;
};

} // namespace

std::unique_ptr<Workload> make_link_transfer(Stream& stream, const TransferSpec& spec) {
    return std::make_unique<LinkWorkload<Lane>>(
        spec,
        spec.memory == HostMemory::mapped ? "a copying kernel on mapped host memory"
                                          : "cudaMemcpyAsync and cudaStreamSynchronize",
        [&](bool upload) { return std::make_unique<Lane>(stream, spec, upload); });
}

} // namespace gpuwb::cuda
