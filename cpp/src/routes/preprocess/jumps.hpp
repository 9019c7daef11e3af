#pragma once

#include <optional>

#include "routes/preprocess/log.hpp"

namespace trajkit {

/// The fixes from `begin` up to `end`.
struct Run {
  Index begin = 0;
  Index end = 0;
};

/// The runs of fixes that lie impossibly far off, in order. `second` is as in `Cleaning`.
std::vector<Run> find_jumps(const Log& log, std::optional<double> second);

}  // namespace trajkit
