#pragma once

// The network that sees one track at a time: f from a track to a feature, and g from that to a
// basis. The same is built in PyTorch, in python/trajkit/motion/training/track_network.py.

#include <functional>
#include <string_view>

#include "motion/network/engine.hpp"
#include "motion/network/runs.hpp"
#include "motion/subspace_fit.hpp"
#include "trajkit/motion/model.hpp"

namespace trajkit::motion {

inline constexpr Index feature_count = 64;
/// An x and a y over time for each column of the basis.
inline constexpr Index curve_count = 2 * rank;

struct TrackNetwork {
  explicit TrackNetwork(const Tensors& tensors);

  FloatMatrix cosines;  ///< a row each for α, μ, β and γ
  Dense convolution1, convolution2, hidden1, hidden2, feature, estimator1, estimator2, coefficients;
};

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
  const TrackNetwork& network_;
  Engine engine_;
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
  const TrackNetwork& network_;
  Engine engine_;
  Index times_;
  FloatMatrix cosines_;
};

/// Runs `body` on ranges of tracks that suit the model's engine. `passes` is how often each track
/// goes through the network.
void for_each_block(std::string_view stage, Index tracks, Index frames, int passes,
                    const Model& model, const Execution& execution,
                    const std::function<void(Index first, Index count)>& body);

}  // namespace trajkit::motion
