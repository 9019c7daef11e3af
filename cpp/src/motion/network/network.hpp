#pragma once

// What surrounds the learned layers: their inputs, their tables over time, and their blocks.

#include <functional>
#include <string_view>

#include "motion/network/engine.hpp"
#include "motion/network/runs.hpp"
#include "motion/subspace_fit.hpp"
#include "trajkit/motion/model.hpp"

namespace trajkit::motion {

/// f, for scenes of one length.
class Extractor {
 public:
  Extractor(const Model& model, Index frames, const Execution& execution);

  /// Room for the inputs of that many tracks.
  [[nodiscard]] FloatMatrix allocate_inputs(Index tracks) const;

  /// Writes the inputs for a run of a track in scene units into a blank row. The rest of the
  /// track is overwritten.
  static void write_inputs(Track& track, FrameRun run, FloatMatrix& inputs, Index row);

  /// A unit vector for each row.
  [[nodiscard]] FloatMatrix features(const FloatMatrix& inputs) const;

 private:
  const Engine& engine_;
  const kernels::ProductKernel& kernel_;
  FloatMatrix pooling_;
};

/// g, at fixed times.
class Estimator {
 public:
  Estimator(const Model& model, Index frames, const Vector& times, const Execution& execution);

  /// Calls `use` with the basis of each row in turn.
  void for_each_basis(const FloatMatrix& features,
                      const std::function<void(Index row, const Basis&)>& use) const;

 private:
  const Engine& engine_;
  const kernels::ProductKernel& kernel_;
  Index times_;
  FloatMatrix cosines_;
};

/// Runs `body` on ranges of tracks that suit the model's engine. `passes` is how often each track
/// goes through the network.
void for_each_block(std::string_view stage, Index tracks, Index frames, int passes,
                    const Model& model, const Execution& execution,
                    const std::function<void(Index first, Index count)>& body);

}  // namespace trajkit::motion
