#pragma once

#include <vector>

#include "core/index_list.hpp"
#include "routes/geometry/cartesian.hpp"

namespace trajkit::deviations {

/// The fixes of one leg, or of several in a row, as they are measured.
struct Track {
  /// Of the legs from `first` to `last`, both included.
  Track(const Trajectories& legs, Index first, Index last, double scale,
        const Converter& converter);

  [[nodiscard]] Index size() const { return size_of(points); }
  [[nodiscard]] double length() const { return along.back(); }
  /// The length from the fix before.
  [[nodiscard]] double step(Index fix) const { return fix > 0 ? along[fix] - along[fix - 1] : 0; }
  /// That many points at equal distances, from its start to its end. They are two or more.
  [[nodiscard]] std::vector<Point<3>> evenly(Index count) const;
  /// With at most about that many of its fixes, at even distances.
  [[nodiscard]] Track thinned(Index count) const;

  /// Fixes that are only jitter apart are left out.
  std::vector<Point<3>> points;
  /// For each: its row among the points of the legs, the length up to it, and its time or NaN.
  IndexList rows;
  std::vector<double> along;
  std::vector<double> times;
  /// Unit vectors, or 0 if it goes nowhere.
  std::vector<Point<3>> headings;

 private:
  Track() = default;
};

}  // namespace trajkit::deviations
