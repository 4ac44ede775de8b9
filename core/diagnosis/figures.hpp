#pragma once

#include "core/diagnosis/diagnosis.hpp"

// What the rules that explain a test's figures share.
namespace gpuwb {

/// A measured point that no disturbance touched.
struct SoundPoint {
    std::size_t index = 0;
    const Result* result = nullptr;
    Summary figure; ///< Of the metric asked for.

    [[nodiscard]] std::string word(std::string_view name) const {
        return choice_if_any(result->point.params, name);
    }
    [[nodiscard]] std::uint64_t number(std::string_view name) const {
        return amount_if_any(result->point.params, name).value_or(0);
    }
};

struct DevicePoints {
    const DeviceInfo* device = nullptr;
    std::string name; ///< "H100 CUDA".
    std::vector<SoundPoint> points;
};

/// The sound points of a test that have the metric, by device.
std::vector<DevicePoints> sound_points(const Session& session, const Diagnosis& diagnosis,
                                       std::string_view test, std::string_view metric);

/// By how much `faster` clearly beats `slower`: the ratio of the intervals' near ends, less the part that a
/// lower core clock during `slower` could explain. Points run one after another, and a power cap may come
/// between.
double gain_at_equal_clock(const Session& session, const DeviceInfo& device, const SoundPoint& faster,
                           const SoundPoint& slower);

/// For a Finding: ascending, and each once.
std::vector<std::size_t> indices_of(const std::vector<SoundPoint>& points);

std::string time_text(double seconds);
std::string size_text(std::uint64_t bytes);
std::string rate_text(double bytes_per_second);
std::string flop_text(double flop_per_second);
std::string factor_text(double ratio);
/// "fp16 2048×512×2048", for a point of the `gemm` test.
std::string product_text(const SoundPoint& point);

} // namespace gpuwb
