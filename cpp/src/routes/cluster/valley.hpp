#pragma once

#include <optional>
#include <vector>

#include "trajkit/arrays.hpp"

namespace trajkit::clustering {

// Both take sorted values, in which differences of about `resolution` or less mean nothing.

/// The number of values below a valley in their density, if there is a significant one.
std::optional<Index> find_valley(const std::vector<double>& sorted, double resolution);

struct Cut {
  /// The number of values below it.
  Index position = 0;
  /// How much better two Gaussians fit than one, in nats.
  double gain = 0;
};

/// The best cut of two or more values, whether or not there is a valley.
Cut best_cut(const std::vector<double>& sorted, double resolution);

}  // namespace trajkit::clustering
