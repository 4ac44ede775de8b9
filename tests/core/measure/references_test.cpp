#include "backends/api/backend.hpp"
#include "core/measure/aggregation_problem.hpp"
#include "core/measure/gemm_problem.hpp"
#include "tests/support/system.hpp"

#include <cmath>

namespace gpuwb::test {
namespace {

/// The textbook loop, for fp32.
std::vector<float> multiply(const GemmSpec& spec) {
    const GemmShape& shape = spec.shape;
    std::vector<float> c(shape.m * shape.n);
    for (std::uint64_t i = 0; i < c.size(); ++i) {
        const std::uint64_t row = i % shape.m;
        const std::uint64_t column = i / shape.m;
        for (std::uint64_t term = 0; term < shape.k; ++term) {
            c[i] +=
                element<float>(spec.a, shape.transpose_a ? term + row * shape.k : row + term * shape.m) *
                element<float>(spec.b, shape.transpose_b ? column + term * shape.n : term + column * shape.k);
        }
    }
    return c;
}

template <class T>
std::span<const std::byte> bytes_of(const std::vector<T>& values) {
    return std::as_bytes(std::span(values));
}

TEST(Inputs, AreTheSameEverywhere) {
    EXPECT_EQ(random_at(0, 0), 0xe220a8397b1dcdaf); // SplitMix64's first output for seed 0
    EXPECT_EQ(element<std::uint64_t>(random_bytes(8 << 20).span(), 1000000), random_at(0, 1000000));
}

TEST(Inputs, TheWordSumPadsAndWraps) {
    EXPECT_EQ(word_sum(bytes_of(std::vector<std::uint8_t>{0xff, 0xff, 0xff, 0xff, 3, 1})), 0x102);
}

TEST(Half, FollowsIeee) {
    EXPECT_EQ(to_half(1), 0x3c00);
    EXPECT_EQ(to_half(-0.5F), 0xb800);
    EXPECT_EQ(to_half(1e-7F), 0);
    EXPECT_EQ(from_half(0x7bff), 65504);
    EXPECT_EQ(from_half(0x8001), -0x1p-24F);
    EXPECT_TRUE(std::isinf(from_half(0x7c00)));
    EXPECT_TRUE(std::isnan(from_half(0xffff)));
}

TEST(GemmReference, AcceptsRoundingAndNothingElse) {
    const GemmShape shape{.m = 33, .n = 17, .k = 300, .transpose_a = true};
    const GemmOperands operands = make_operands(shape, Fill::random);
    const GemmSpec spec = operands.spec(shape);
    std::vector<float> c = multiply(spec);
    EXPECT_NO_THROW(check_rounded_product(spec, bytes_of(c)));

    GemmSpec other_layout = spec;
    other_layout.shape.transpose_b = true;
    EXPECT_THROW(check_rounded_product(other_layout, bytes_of(c)), WrongResult);
    EXPECT_THROW(check_rounded_product(spec, bytes_of(std::vector<float>(c.size()))), WrongResult);

    std::vector<float> coarse = c;
    for (float& value : coarse) {
        value = from_half(to_half(value));
    }
    EXPECT_THROW(check_rounded_product(spec, bytes_of(coarse)), WrongResult);

    c[40] = std::nanf("");
    EXPECT_THAT(message_of<WrongResult>([&] { check_rounded_product(spec, bytes_of(c)); }),
                testing::StartsWith("C[7, 1] is"));
}

TEST(GemmReference, TheExactCheckSeesAnyOneWrongElement) {
    const GemmShape shape{.m = 9, .n = 6, .k = 50, .transpose_b = true};
    const GemmOperands operands = make_operands(shape, Fill::small_integers);
    const std::vector<float> right = multiply(operands.spec(shape));
    EXPECT_NO_THROW(check_exact_product(operands.spec(shape), bytes_of(right)));
    for (std::size_t i = 0; i < right.size(); ++i) {
        std::vector<float> wrong = right;
        wrong[i] += i % 2 == 0 ? 1 : 0.25F;
        EXPECT_THROW(check_exact_product(operands.spec(shape), bytes_of(wrong)), WrongResult) << i;
    }
}

TEST(GemmReference, TheExactCheckRefusesTf32ForFp32) {
    const GemmShape shape{.m = 4, .n = 4, .k = 9001};
    const GemmOperands operands = make_operands(shape, Fill::small_integers);
    std::vector<std::uint32_t> ten_bit_a(shape.m * shape.k);
    for (std::size_t i = 0; i < ten_bit_a.size(); ++i) {
        ten_bit_a[i] = element<std::uint32_t>(operands.a.span(), i) & 0xffffe000;
    }
    EXPECT_THROW(check_exact_product(operands.spec(shape),
                                     bytes_of(multiply({shape, bytes_of(ten_bit_a), operands.b.span()}))),
                 WrongResult);
}

TEST(AggregationReference, HasAsManyGroupsAsAskedFor) {
    EXPECT_EQ(make_aggregation(1000, 1000, KeyDistribution::uniform).expected.size(), 1000);
    EXPECT_EQ(make_aggregation(2500, 1000, KeyDistribution::zipf).expected.size(), 1000);
}

TEST(AggregationReference, AgreesWithAMapOverTheRows) {
    for (const auto distribution : {KeyDistribution::uniform, KeyDistribution::zipf}) {
        const AggregationProblem problem = make_aggregation(20000, 500, distribution);
        std::map<std::uint32_t, Group> groups;
        for (std::size_t row = 0; row < 20000; ++row) {
            const std::uint32_t key = problem.keys.span()[row];
            const std::uint64_t value = problem.values.span()[row];
            Group& group = groups[key];
            group = {key, group.count + 1, group.sum + value, group.sum_of_squares + value * value};
        }
        ASSERT_EQ(problem.expected.size(), groups.size());
        for (const Group& group : problem.expected) {
            EXPECT_EQ(group, groups[static_cast<std::uint32_t>(group.key)]);
        }
        EXPECT_EQ(problem.expected.back().key, 0xffffffff);
        // Key 0 has rank 1: under Zipf's law, 1 / H(500) = 14.7% of the 19500 rows that are drawn.
        EXPECT_NEAR(static_cast<double>(groups[0].count), distribution == KeyDistribution::zipf ? 2872 : 40,
                    distribution == KeyDistribution::zipf ? 150 : 20);
    }
}

TEST(AggregationReference, TakesAnyOrderButNoOtherDifference) {
    const Group first{0, 1, 2, 4};
    const Group second{7, 2, 3, 5};
    const std::vector expected{first, second};
    EXPECT_NO_THROW(check_groups(expected, bytes_of(std::vector{second, first})));
    EXPECT_THROW(check_groups(expected, bytes_of(std::vector{first})), WrongResult);
    EXPECT_THROW(check_groups(expected, bytes_of(std::vector{first, first})), WrongResult);
    EXPECT_THROW(check_groups(expected, bytes_of(std::vector{first, Group{7, 2, 3, 6}})), WrongResult);
}

} // namespace
} // namespace gpuwb::test
