#include "backends/cuda/tracer/translator.hpp"

#include "backends/cuda/tracer/call_kinds.hpp"

#include <utility>

// Each release of CUPTI adds members at the ends of its records. Only members that have kept their places
// since CUDA 11 are read, through the structs of that release, so one tracer serves any CUPTI that a program
// brings.
namespace gpuwb::cuda::tracer {
namespace {

using trace_log::Record;

/// Later releases have more calls than the headers that this was built with.
constexpr CUpti_CallbackId most_call_ids = 2048;

template <class Activity>
Record work_of(const Activity& activity, OperationKind kind) {
    return {.lane = activity.streamId, .device = static_cast<std::uint16_t>(activity.deviceId), .kind = kind};
}

Record copy_of(const CUpti_ActivityMemcpy4& copy) {
    const bool up =
        copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD || copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA;
    const bool down =
        copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH || copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH;
    Record record = work_of(copy, up     ? OperationKind::upload
                                  : down ? OperationKind::download
                                         : OperationKind::device_copy);
    record.amount = copy.bytes;
    const std::uint8_t host_side = up ? copy.srcKind : down ? copy.dstKind : std::uint8_t{0};
    record.memory = host_side == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ? CopyMemory::pageable
                    : host_side == CUPTI_ACTIVITY_MEMORY_KIND_PINNED ? CopyMemory::pinned
                                                                     : CopyMemory::none;
    return record;
}

} // namespace

Translator::Translator(const Cupti& cupti, trace_log::Writer& log) : cupti_(cupti), log_(&log) {
    for (const CUpti_CallbackDomain domain : {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API}) {
        for (CUpti_CallbackId id = 1; id < most_call_ids; ++id) {
            const char* name = nullptr;
            if (cupti.get_call_name(domain, id, &name) == CUPTI_SUCCESS && name != nullptr) {
                if (const auto kind = kind_of_call(plain_name(name))) {
                    calls_[{domain, id}] = {std::string(plain_name(name)), *kind};
                }
            }
        }
    }
}

std::vector<CUpti_CallbackId> Translator::traced_calls(CUpti_CallbackDomain domain) const {
    std::vector<CUpti_CallbackId> ids;
    for (const auto& [key, call] : calls_) {
        if (key.first == domain) {
            ids.push_back(key.second);
        }
    }
    return ids;
}

void Translator::translate(std::span<std::uint8_t> buffer) {
    // CUPTI's clock is the wall clock, which can be set. Changing it to ours would change it for the
    // program's own profiler too. The offset is kept unless it has clearly moved, so that buffers fit
    // together.
    std::uint64_t cupti_ns = 0;
    const std::uint64_t before_ns = trace_log::now_ns();
    cupti_.get_timestamp(&cupti_ns);
    const std::uint64_t doubt_ns = trace_log::now_ns() - before_ns + 1000;
    if (cupti_ns + host_less_cupti_ns_ - before_ns + doubt_ns > 3 * doubt_ns) {
        host_less_cupti_ns_ = before_ns - cupti_ns;
    }
    for (CUpti_Activity* activity = nullptr;
         cupti_.next_record(buffer.data(), buffer.size(), &activity) == CUPTI_SUCCESS;) {
        add(*activity);
    }
}

void Translator::add(const CUpti_Activity& activity) {
    switch (activity.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: {
        const auto& kernel = reinterpret_cast<const CUpti_ActivityKernel5&>(activity);
        Record record = work_of(kernel, OperationKind::kernel);
        record.name = kernel.name != nullptr ? log_->number_of(kernel.name) : 0;
        record.in_graph = kernel.graphNodeId != 0;
        return log(record, kernel.start, kernel.end);
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY:
    case CUPTI_ACTIVITY_KIND_MEMCPY2: { // between cards, and the same as far as it is read
        const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpy4&>(activity);
        return log(copy_of(copy), copy.start, copy.end);
    }
    case CUPTI_ACTIVITY_KIND_MEMSET: {
        const auto& fill = reinterpret_cast<const CUpti_ActivityMemset3&>(activity);
        return log(work_of(fill, OperationKind::fill), fill.start, fill.end);
    }
    case CUPTI_ACTIVITY_KIND_RUNTIME:
        return add_call(reinterpret_cast<const CUpti_ActivityAPI&>(activity), CUPTI_CB_DOMAIN_RUNTIME_API);
    case CUPTI_ACTIVITY_KIND_DRIVER:
        return add_call(reinterpret_cast<const CUpti_ActivityAPI&>(activity), CUPTI_CB_DOMAIN_DRIVER_API);
    case CUPTI_ACTIVITY_KIND_OVERHEAD:
        return add_overhead(reinterpret_cast<const CUpti_ActivityOverhead&>(activity));
    default:
        return;
    }
}

void Translator::add_call(const CUpti_ActivityAPI& call, CUpti_CallbackDomain domain) {
    const auto found = calls_.find({domain, call.cbid});
    if (found == calls_.end() || call.end < call.start || call.threadId == ignored_thread_) {
        return;
    }
    Call& known = found->second;
    known.number = known.number != 0 ? known.number : log_->number_of(known.name);
    const Record record{.begin_ns = call.start + host_less_cupti_ns_,
                        .end_ns = call.end + host_less_cupti_ns_,
                        .name = known.number,
                        .lane = call.threadId,
                        .kind = known.kind};
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API && held_call_ && held_call_->second == call.correlationId &&
        held_call_->first.kind == known.kind) {
        held_call_.reset();
    }
    log_held_call();
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
        held_call_.emplace(record, call.correlationId);
    } else {
        log_->add(record);
    }
    // The runtime's launch fails with the driver's, and they count as one.
    if (known.kind == OperationKind::launch && call.returnValue != 0 &&
        std::exchange(failed_call_, call.correlationId) != call.correlationId) {
        log_->add({.type = trace_log::RecordType::refused_launch});
    }
}

void Translator::add_overhead(const CUpti_ActivityOverhead& overhead) {
    // The numbers of CUpti_ActivityOverheadKind, of which older headers lack the later ones.
    switch (static_cast<std::uint32_t>(overhead.overheadKind)) {
    case 1:       // the driver compiles PTX
    case 4 << 16: // the runtime loads a module
    case 5 << 16: // the driver loads a kernel at its first launch
        return log({.name = log_->number_of("Loading or compiling within a call"),
                    .lane = overhead.objectId.pt.threadId,
                    .kind = OperationKind::build},
                   overhead.start, overhead.end);
    case 2 << 16: // CUPTI instruments code
    case 3 << 16: // CUPTI makes its own resources
    case 7 << 16: // CUPTI asks for a buffer
        return log({.type = trace_log::RecordType::tracer}, overhead.start, overhead.end);
    default: // buffers are flushed on threads for which the program does not wait
        return;
    }
}

void Translator::log(Record record, std::uint64_t start, std::uint64_t end) {
    if (start != 0 && end >= start) { // work that had not ended when the program did has no times
        record.begin_ns = start + host_less_cupti_ns_;
        record.end_ns = end + host_less_cupti_ns_;
        log_->add(record);
    }
}

void Translator::log_held_call() {
    if (held_call_) {
        log_->add(held_call_->first);
        held_call_.reset();
    }
}

} // namespace gpuwb::cuda::tracer
