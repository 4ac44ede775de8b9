#include "backends/api/mean_workload.hpp"

#include <gtest/gtest.h>

#include <array>

namespace gpuwb {
namespace {

class Part final : public Workload {
public:
    Part(double seconds, std::byte result) : seconds_(seconds), result_(result) {}

    [[nodiscard]] std::string method() const override { return "a copy"; }
    void take(std::span<Timing> samples, unsigned /*repeats*/) override {
        std::ranges::fill(samples, Timing{.device_s = seconds_});
        output_ = result_;
    }
    [[nodiscard]] unsigned most_repeats() const override { return 8; }
    void spoil_output() override { output_ = std::byte{spoil_byte}; }
    std::uint64_t output_bytes() override { return 1; }
    void read_output(std::span<std::byte> into) override { into[0] = output_; }

private:
    double seconds_;
    std::byte result_;
    std::byte output_{};
};

/// The first part takes 1 s and gives 7.
MeanWorkload with_second_part(double seconds, std::byte result) {
    std::vector<std::unique_ptr<Workload>> parts;
    parts.push_back(std::make_unique<Part>(1, std::byte{7}));
    parts.push_back(std::make_unique<Part>(seconds, result));
    return MeanWorkload(std::move(parts));
}

double sample_of(Workload& workload) {
    std::array<Timing, 2> samples;
    workload.take(samples, 1);
    return samples.back().device_s;
}

std::byte output_of(Workload& workload) {
    std::byte output{};
    workload.read_output({&output, 1});
    return output;
}

TEST(MeanWorkload, AveragesItsPartsAndSaysSo) {
    MeanWorkload mean = with_second_part(2, std::byte{7});
    EXPECT_EQ(sample_of(mean), 1.5);
    EXPECT_EQ(mean.method(), "a copy, mean of 2 contexts");
    EXPECT_EQ(mean.most_repeats(), 8);
    EXPECT_EQ(output_of(mean), std::byte{7});
    mean.spoil_output();
    EXPECT_EQ(output_of(mean), std::byte{Workload::spoil_byte});
}

TEST(MeanWorkload, HidesNeitherAnImpossibleTimeNorAWrongOutput) {
    MeanWorkload mean = with_second_part(-0.5, std::byte{8});
    EXPECT_EQ(sample_of(mean), 0);
    EXPECT_THROW(output_of(mean), WrongResult);
}

} // namespace
} // namespace gpuwb
