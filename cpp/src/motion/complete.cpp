#include "trajkit/motion/complete.hpp"

#include <vector>

#include "memory.hpp"
#include "motion/network.hpp"
#include "motion/stages.hpp"

namespace trajkit::motion {
namespace {

// Bases for each track: one from its longest run, and then from the filled track. One round or four
// were about 1% worse on synthetic scenes.
constexpr int rounds = 2;
// The same as in training.
constexpr double ridge = 1e-5;

/// The track with its gaps filled from a basis.
void fill(const Track& seen, const Basis& basis, Track& filled) {
  // The missing entries that minimise |x - B B⁺ x|² are those of the best fit to the seen ones.
  const Vector flat = basis * fit_weights(basis, seen.data(), ridge);
  const Eigen::Map<const Track> fitted(flat.data(), seen.rows(), 2);
  filled = seen - fitted;
  bridge_and_hold(filled);
  filled += fitted;
}

}  // namespace

Matrix complete(const Scene& scene, const Model& model, const Execution& execution) {
  const Index frames = scene.frames();
  auto result = allocate<Matrix>(static_cast<double>(scene.size()), 2 * frames,
                                 "the completed tracks", "use fewer tracks");
  std::vector<Index> gapped;
  for (Index track = 0; track < scene.size(); ++track) {
    result.row(track) = scene.pixels(track).reshaped<Eigen::RowMajor>();
    if (scene.can_fill(track)) gapped.push_back(track);
  }

  const Extractor extractor(model, frames, execution);
  const Estimator estimator(
      model, frames, Vector::LinSpaced(frames, 0, static_cast<double>(frames - 1)), execution);
  const auto complete_block = [&](Index first, Index count) {
    std::vector<Track> seen(count);
    for (Index i = 0; i < count; ++i) scene.read(gapped[first + i], seen[i]);
    std::vector<Track> filled = seen;
    for (int round = 0; round < rounds; ++round) {
      FloatMatrix inputs = extractor.blank_inputs(count);
      for (Index i = 0; i < count; ++i)
        Extractor::describe(filled[i], run_to_embed(filled[i]), inputs, i);
      estimator.for_each_basis(extractor.features(inputs), [&](Index i, const Basis& basis) {
        fill(seen[i], basis, filled[i]);
      });
    }
    for (Index i = 0; i < count; ++i) {
      for (Index column = 0; column < 2 * frames; ++column) {
        double& value = result(gapped[first + i], column);
        if (std::isnan(value))
          value = scene.to_pixels(filled[i](column / 2, column % 2), column % 2);
      }
    }
  };
  for_each_block("completing", static_cast<Index>(gapped.size()), frames, 2 * rounds, model,
                 execution, complete_block);
  return result;
}

Matrix complete(const Tracks& tracks, const Model& model, const Execution& execution) {
  return complete(Scene(tracks, frames_to_fit, execution), model, execution);
}

}  // namespace trajkit::motion
