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
  /// Lines are numbered from 0 as they are added.
  void add(const Shape& line);

  /// Those that pass near most of the shape in its direction, and are about `least` to `most` times
  /// as long. The likeliest come first.
  [[nodiscard]] IndexList near(const Shape& shape, double least, double most);

 private:
  /// How many probes of the present query a line has passed, and at which of its points the last.
  struct Hits {
    int count = 0;
    int point = -1;
  };

  /// One for each octave of length. An item is a point of a line.
  std::map<int, Grid> grids_;
  std::vector<Hits> hits_;
};

}  // namespace trajkit::legs
