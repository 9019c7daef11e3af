#pragma once

#include <array>

#include "core/parallel_for.hpp"
#include "routes/measures/kernels/classical.hpp"
#include "trajkit/measure.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// A set as the classical kernels read it: a row for each measured point, with its coordinates and
/// then the further channels that kernels/classical.hpp lists for the measure.
class Channels {
 public:
  /// Planar points that need no further channel are not copied.
  Channels(const Trajectories& set, const Measure& measure, const Execution& execution);

  [[nodiscard]] Index size() const { return rows_.size(); }
  [[nodiscard]] Index count() const { return rows_.count(); }
  [[nodiscard]] Index count(Index i) const { return rows_.count(i); }
  [[nodiscard]] MatrixView operator[](Index i) const { return rows_[i]; }
  [[nodiscard]] Index channels() const { return rows_.dimensions(); }
  [[nodiscard]] int dimensions() const { return dimensions_; }

 private:
  int dimensions_;
  Trajectories rows_;  ///< with a dimension for each channel
};

/// A few trajectories laid side by side in vector lanes, to be compared with one other at a time
/// under a classical measure.
class Bundled {
 public:
  using Values = std::array<double, kernels::max_lanes>;

  /// Takes from one to `kernel.lanes` members. All arguments must outlive it.
  Bundled(const Channels& set, const Measure& measure, const kernels::ClassicalMeasure& kernel,
          Checkpoint& checkpoint, const Index* members, Index count);

  /// The distance of each member from `other`, in the order of the members.
  Values distances_to(const MatrixView& other);

 private:
  [[nodiscard]] MatrixView member(Index lane) const;
  [[nodiscard]] Matrix pack(bool reversed) const;
  Values compare(const kernels::Line& line, const Matrix& packed);

  const Channels& set_;
  const Measure& measure_;
  Checkpoint& checkpoint_;
  const Index* members_;
  Index count_;
  Index lanes_;
  kernels::Compare compare_;
  bool is_linear_;
  kernels::Comparison job_{};
  Matrix forward_, scratch_;
  Matrix backward_;  ///< empty unless the reverse is tried too
};

}  // namespace trajkit
