#include "trajkit/motion/complete.hpp"

#include <vector>

#include "core/memory.hpp"
#include "motion/network/track_network.hpp"
#include "motion/stages.hpp"

namespace trajkit::motion {
namespace {

// Bases for each track: one from its longest run, and then from the filled track. One round or four
// were about 1% worse on synthetic scenes.
constexpr int rounds = 2;
// The same as in training.
constexpr double basis_ridge = 1e-5;

/// The track with its gaps filled from a basis.
void fill(const Track& seen, const Basis& basis, Track& filled) {
  // The missing entries that minimise |x - B B⁺ x|² are those of the best fit to the seen ones.
  const Vector flat = basis * fit_weights(basis, seen.data(), basis_ridge);
  const Eigen::Map<const Track> fitted(flat.data(), seen.rows(), 2);
  filled = seen - fitted;
  bridge_and_hold(filled);
  filled += fitted;
}

/// Fills a track's gaps by blending its forward and backward propagations, linearly in time. Where
/// only one reaches, that one is taken.
void blend(const Scene& scene, Index track, const Matrix& forwards, const Matrix& backwards,
           Index place, Matrix& result) {
  const Index frames = scene.frames();
  for (Index frame = 0, before = -1, after = -1; frame < frames; ++frame) {
    if (scene.seen(track, frame)) {
      before = frame;
      continue;
    }
    while (after < frames && (after < frame || !scene.seen(track, after))) ++after;
    const double share = static_cast<double>(frame - before) / static_cast<double>(after - before);
    for (Index axis = 0; axis < 2; ++axis) {
      const double a = forwards(frame, (2 * place) + axis),
                   b = backwards(frame, (2 * place) + axis);
      const double mixed = std::isnan(a + b) ? std::fmax(a, b) : a + (share * (b - a));
      double& value = result(track, (2 * frame) + axis);
      if (std::isnan(value)) value = scene.to_pixels(mixed, axis);
    }
  }
}

void fill_from_groups(const Scene& scene, const std::vector<IndexList>& groups, Matrix& result,
                      const Execution& execution) {
  std::vector<IndexList> gapped;
  double unseen = 0;
  for (const IndexList& group : groups) {
    const double before = unseen;
    for (const Index track : group)
      unseen += static_cast<double>(scene.frames() - scene.seen_frames(track));
    if (unseen > before) gapped.push_back(group);
  }
  if (gapped.empty()) return;
  require_memory(16 * static_cast<double>(result.size()), "completing the tracks",
                 "use fewer tracks");
  const Index count = size_of(gapped);
  std::vector<Matrix> propagated(2 * count);
  parallel_for(
      {"completing", 2 * count, 1000 * unseen}, execution, [&](Index task, Checkpoint& checkpoint) {
        propagated[task] = propagate_tracks(scene, gapped[task / 2], task % 2 == 1, checkpoint);
      });
  parallel_for({"blending", count, 20 * unseen}, execution,
               [&](Index group, Checkpoint& checkpoint) {
                 for (Index i = 0; i < size_of(gapped[group]); ++i) {
                   checkpoint.spend(10 * scene.frames());
                   blend(scene, gapped[group][i], propagated[2 * group],
                         propagated[(2 * group) + 1], i, result);
                 }
               });
}

/// Fills what is still missing in `result`, each track from its own basis.
void fill_from_bases(const Scene& scene, const Model& model, Matrix& result,
                     const Execution& execution) {
  const Index frames = scene.frames();
  IndexList gapped;
  for (Index track = 0; track < scene.size(); ++track) {
    if (scene.can_fill(track) && result.row(track).hasNaN()) gapped.push_back(track);
  }
  if (gapped.empty()) return;

  const Extractor extractor(model, frames, execution);
  const Estimator estimator(
      model, frames, Vector::LinSpaced(frames, 0, static_cast<double>(frames - 1)), execution);
  const auto complete_block = [&](Index first, Index count) {
    std::vector<Track> seen(count);
    for (Index i = 0; i < count; ++i)
      scene.read(Eigen::Map<const Track>(&result(gapped[first + i], 0), frames, 2), seen[i]);
    std::vector<Track> filled = seen;
    for (int round = 0; round < rounds; ++round) {
      FloatMatrix inputs = extractor.allocate_inputs(count);
      for (Index i = 0; i < count; ++i)
        Extractor::write_inputs(filled[i], run_to_embed(filled[i]), inputs, i);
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
  for_each_block("completing", size_of(gapped), frames, 2 * rounds, model, execution,
                 complete_block);
}

}  // namespace

Matrix complete(const Scene& scene, const Eigen::Ref<const Indices>& labels, const Model& model,
                const Execution& execution) {
  scene.check_labels(labels);
  auto result = allocate<Matrix>(static_cast<double>(scene.size()), 2 * scene.frames(),
                                 "the completed tracks", "use fewer tracks");
  result = scene.tracks();
  fill_from_groups(scene, members_of(labels), result, execution);
  fill_from_bases(scene, model, result, execution);
  return result;
}

Matrix complete(const Tracks& tracks, const Eigen::Ref<const Indices>& labels, const Model& model,
                const Execution& execution) {
  return complete(Scene(tracks, frames_to_fit, execution), labels, model, execution);
}

Matrix complete(const Tracks& tracks, const Model& model, const Execution& execution) {
  return complete(tracks, Indices::Constant(tracks.rows(), -1), model, execution);
}

}  // namespace trajkit::motion
