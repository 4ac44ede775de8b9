// The least that a launch can cost: an empty kernel and a wait, in a loop. Prints the median in seconds.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void nothing() {}

int main(int argc, char** argv) {
    cudaStream_t stream = nullptr;
    if (argc != 2 || cudaSetDevice(std::atoi(argv[1])) != cudaSuccess ||
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess) {
        return 1;
    }
    std::vector<double> seconds(12000);
    for (double& each : seconds) {
        const auto start = std::chrono::steady_clock::now();
        nothing<<<1, 1, 0, stream>>>();
        cudaStreamSynchronize(stream);
        each = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    seconds.erase(seconds.begin(), seconds.begin() + 2000); // the warm-up
    std::sort(seconds.begin(), seconds.end());
    std::printf("%g\n", seconds[seconds.size() / 2]);
    return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
