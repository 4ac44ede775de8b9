#pragma once

#include "core/diagnosis/diagnosis.hpp"

namespace gpuwb {

// Each rule is defined in the file of its name, and listed in diagnosis.cpp.
void check_host_load(const Session& session, Diagnosis& diagnosis);
void check_power_cap(const Session& session, Diagnosis& diagnosis);

/// A result that has samples, on a device that is listed.
struct MeasuredPoint {
    std::size_t index = 0;
    const DeviceInfo* device = nullptr;
    Span span;
};
std::vector<MeasuredPoint> measured_points(const Session& session);

/// In a live run, the readings that cover the newest points are still to come.
bool awaits_readings(const Session& session, const MeasuredPoint& point);

/// Why `source` gave no reading during `unread` of the `all` points that it should cover.
std::string gap_reason(const Session& session, const std::string& source, std::size_t unread,
                       std::size_t all);

/// Joins spans that touch or overlap.
std::vector<Span> merged(std::vector<Span> spans);

/// "3 points (gemm, aggregation)".
std::string describe_points(const Session& session, const std::vector<std::size_t>& results);

} // namespace gpuwb
