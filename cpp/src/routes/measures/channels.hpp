#pragma once

#include "trajkit/measure.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// A set as the classical kernels read it: a row for each measured point, with its coordinates and
/// then the further channels that kernels/classical.hpp lists for the measure.
struct Channels {
  Channels(const Trajectories& set, const Measure& measure, const Execution& execution);

  [[nodiscard]] Index size() const { return offsets.size() - 1; }
  [[nodiscard]] Index count(Index i) const { return offsets[i + 1] - offsets[i]; }
  [[nodiscard]] MatrixView operator[](Index i) const {
    return {rows.data() + (offsets[i] * rows.cols()), count(i), rows.cols()};
  }

  int dimensions;
  Matrix rows;
  Indices offsets;
};

}  // namespace trajkit
