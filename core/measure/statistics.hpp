#pragma once

#include "core/model/result.hpp"

namespace gpuwb {

/// The median's interval is a pair of order statistics, so it assumes no distribution. It does assume
/// independent samples, and with fewer than six it is their whole range and covers less than 95%.
/// `samples` must not be empty.
Summary summarise(std::vector<double> samples);

} // namespace gpuwb
