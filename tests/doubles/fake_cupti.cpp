// A stand-in for libcupti, with the functions that the CUDA tracer uses. With FAKE_CUPTI_TAKEN set, it
// behaves as if another profiler had come first.
#include "tests/doubles/fake_cupti.hpp"

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <set>

#include <cupti.h>

namespace {

/// Every record gets this much room, so that the next is easy to find.
constexpr std::size_t record_bytes = 512;

struct State {
    static State& instance() {
        static auto* const state = new State; // NOLINT(*-non-const-global-variables): used during exit
        return *state;
    }

    void hand_over() {
        if (buffer != nullptr) {
            completed(nullptr, 0, buffer, size, used);
        }
        buffer = nullptr;
        used = 0;
    }

    std::mutex mutex;
    CUpti_BuffersCallbackRequestFunc requested = nullptr;
    CUpti_BuffersCallbackCompleteFunc completed = nullptr;
    std::set<std::pair<CUpti_ActivityKind, CUpti_CallbackId>> enabled;
    std::uint8_t* buffer = nullptr;
    std::size_t size = 0;
    std::size_t used = 0;
};

CUptiResult enable(CUpti_ActivityKind kind, CUpti_CallbackId call) {
    State::instance().enabled.emplace(kind, call);
    return CUPTI_SUCCESS;
}

} // namespace

void record_activity(const void* activity, std::size_t bytes) {
    State& state = State::instance();
    const std::scoped_lock lock(state.mutex);
    const CUpti_ActivityKind kind = static_cast<const CUpti_Activity*>(activity)->kind;
    const bool is_call = kind == CUPTI_ACTIVITY_KIND_RUNTIME || kind == CUPTI_ACTIVITY_KIND_DRIVER;
    if (!state.enabled.contains(
            {kind, is_call ? static_cast<const CUpti_ActivityAPI*>(activity)->cbid : 0})) {
        return;
    }
    if (state.used + record_bytes > state.size) {
        state.hand_over();
    }
    if (std::size_t most_records = 0; state.buffer == nullptr) {
        state.requested(&state.buffer, &state.size, &most_records);
    }
    std::memcpy(state.buffer + state.used, activity, bytes);
    state.used += record_bytes;
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*handle*/, CUpti_CallbackFunc /*callback*/,
                           void* /*own*/) {
    const bool taken = std::getenv("FAKE_CUPTI_TAKEN") != nullptr; // NOLINT(concurrency-mt-unsafe)
    return taken ? CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED : CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle /*handle*/) {
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(std::uint64_t* time_ns) {
    *time_ns = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, std::uint32_t id, const char** name) {
#define RUNTIME(call) {{CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_##call}, #call}
#define DRIVER(call) {{CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##call}, #call}
    static const std::map<std::pair<CUpti_CallbackDomain, std::uint32_t>, const char*> names{
        RUNTIME(cudaLaunchKernel_v7000),
        RUNTIME(cudaMalloc_v3020),
        RUNTIME(cudaFree_v3020),
        RUNTIME(cudaMemcpy_v3020),
        RUNTIME(cudaDeviceSynchronize_v3020),
        RUNTIME(cudaGetDevice_v3020),
        DRIVER(cuInit),
        DRIVER(cuDevicePrimaryCtxRetain),
        DRIVER(cuModuleLoadData),
        DRIVER(cuLaunchKernel)};
    const auto found = names.find({domain, id});
    *name = found != names.end() ? found->second : nullptr;
    return *name != nullptr ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType /*type*/) {
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc requested,
                                           CUpti_BuffersCallbackCompleteFunc completed) {
    const std::scoped_lock lock(State::instance().mutex);
    State::instance().hand_over();
    State::instance().requested = requested;
    State::instance().completed = completed;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    return enable(kind, 0);
}

CUptiResult cuptiActivityEnableRuntimeApi(CUpti_CallbackId call, std::uint8_t /*on*/) {
    return enable(CUPTI_ACTIVITY_KIND_RUNTIME, call);
}

CUptiResult cuptiActivityEnableDriverApi(CUpti_CallbackId call, std::uint8_t /*on*/) {
    return enable(CUPTI_ACTIVITY_KIND_DRIVER, call);
}

CUptiResult cuptiActivityFlushAll(std::uint32_t /*flags*/) {
    const std::scoped_lock lock(State::instance().mutex);
    State::instance().hand_over();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t used, CUpti_Activity** record) {
    std::uint8_t* next =
        *record != nullptr ? reinterpret_cast<std::uint8_t*>(*record) + record_bytes : buffer;
    *record = reinterpret_cast<CUpti_Activity*>(next);
    return next < buffer + used ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, std::uint32_t /*stream*/,
                                              std::size_t* dropped) {
    *dropped = 0;
    return CUPTI_SUCCESS;
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
