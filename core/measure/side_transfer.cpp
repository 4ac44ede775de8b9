#include "core/measure/side_transfer.hpp"

#include "core/measure/inputs.hpp"
#include "core/measure/transfer_problem.hpp"

namespace gpuwb {

SideTransfer::SideTransfer(const Open& open, std::string device_id, const TransferSpec& spec)
    : device_id_(std::move(device_id)), thread_([this, open, spec] {
          std::optional<std::string> failure;
          try {
              work(open, spec);
          } catch (const std::exception& error) {
              failure = error.what();
          }
          const std::scoped_lock lock(mutex_);
          failure_ = failure;
          state_ = State::ended;
          changed_.notify_all();
      }) {
    ask_for(State::resting);
}

SideTransfer::~SideTransfer() {
    const std::scoped_lock lock(mutex_);
    wanted_ = State::ended;
    changed_.notify_all();
}

void SideTransfer::set(bool on) {
    ask_for(on ? State::working : State::resting);
}

void SideTransfer::finish() {
    ask_for(State::ended);
}

void SideTransfer::ask_for(State wanted) {
    std::unique_lock lock(mutex_);
    wanted_ = wanted;
    changed_.notify_all();
    changed_.wait(lock, [&] { return state_ == wanted || state_ == State::ended; });
    if (failure_) {
        throw Unsupported("the transfer on " + device_id_ + " beside it failed: " + *failure_,
                          {CauseKind::load_failed});
    }
}

bool SideTransfer::goes_on() {
    std::unique_lock lock(mutex_);
    for (; wanted_ == State::resting; changed_.wait(lock)) {
        state_ = State::resting;
        changed_.notify_all();
    }
    state_ = State::working;
    changed_.notify_all();
    return wanted_ == State::working;
}

void SideTransfer::work(const Open& open, const TransferSpec& spec) {
    const std::shared_ptr<Device> device = open();
    const std::unique_ptr<Workload> workload = device->prepare(spec);
    workload->spoil_output();
    Timing unused;
    do {
        workload->take({&unused, 1}, 1);
    } while (goes_on());
    RawArray<std::byte> output(workload->output_bytes());
    workload->read_output(output.span());
    check_transfer(spec, output.span());
}

} // namespace gpuwb
