#pragma once

#include <algorithm>
#include <chrono>

namespace gpuwb {

/// A stretch of the session's clock, which starts at 0 with the run.
struct Span {
    double begin_s = 0;
    double end_s = 0;

    [[nodiscard]] double length_s() const { return end_s - begin_s; }
    [[nodiscard]] double overlap_s(const Span& other) const {
        return std::max(0.0, std::min(end_s, other.end_s) - std::max(begin_s, other.begin_s));
    }
    bool operator==(const Span&) const = default;
};

/// The monotonic clock that measurements and telemetry share.
class Stopwatch {
public:
    /// `already_s` continues a clock that another process started.
    explicit Stopwatch(double already_s = 0) : already_s_(already_s) {}

    [[nodiscard]] double seconds() const {
        return already_s_ + std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    }

private:
    double already_s_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

} // namespace gpuwb
