#pragma once

#include <map>
#include <vector>

#include "routes/legs/grid.hpp"
#include "routes/legs/shape.hpp"

namespace trajkit::legs {

/// Finds the lines that a shape may lie on, in bounded time. Where lines are too dense for that,
/// those that were added first are found.
class LineIndex {
 public:
  /// For each line: how many probes of a query it has passed, and at which of its points the last.
  /// Each thread keeps one for its queries, which leave it as they found it.
  struct Hit {
    int count = 0;
    int point = -1;
  };
  using Hits = std::vector<Hit>;

  /// Lines are numbered from 0 as they are added.
  void add(const Shape& line);

  /// Those that pass near most of the shape in its direction, and are about `least` to `most` times
  /// as long. The likeliest come first.
  [[nodiscard]] IndexList near(const Shape& shape, double least, double most, Hits& hits) const;

 private:
  /// One for each octave of length. An item is a point of a line.
  std::map<int, Grid> grids_;
  Index size_ = 0;
};

}  // namespace trajkit::legs
