#include "motion/network/attempts.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/parallel_for.hpp"
#include "motion/geometry/consensus.hpp"
#include "motion/geometry/pipeline.hpp"
#include "motion/network/merging.hpp"
#include "motion/network/scene_network.hpp"

namespace trajkit::motion {
namespace {

// These were chosen on synthetic scenes and the `tune` halves. After n attempts, another is made if
// the least uncertainty is above this times n to the power of 1.5.
constexpr double max_uncertainty = 0.012;
constexpr Index max_attempts = 7;
// An attempt's weight in the vote falls exponentially with its uncertainty, at this rate.
constexpr double vote_decay_rate = 3;
// An attempt at a scene that is larger than the sample is mostly spent on assigning its tracks.
constexpr Index max_large_attempts = 3;
// A body that is too small to show in the sample has its tracks rejected. If enough are, a second
// sample gives them priority.
constexpr Index min_priority_tracks = 15;
// Of an attempt, in rough nanoseconds.
constexpr double track_work = 5000;
// Edge logits are divided by this for the features, so that even sure edges keep their order.
constexpr float feature_temperature = 2;

/// From a logit for each piece to one for each motion.
FloatMatrix by_motion(const FloatMatrix& logits, const Indices& motions) {
  FloatMatrix odds = FloatMatrix::Zero(logits.rows(), std::max<Index>(motions.maxCoeff() + 1, 1));
  // The least odds keep a track that fits nothing apart from one that cannot be tested.
  const FloatMatrix each = logits.array().max(-60.0F).min(60.0F).exp();
  for (Index piece = 0; piece < motions.size(); ++piece) {
    if (motions[piece] >= 0) odds.col(motions[piece]) += each.col(piece);
  }
  odds = (odds.array() + 1e-30F).log();
  for (Index track = 0; track < odds.rows(); ++track) {
    if (std::isinf(logits(track, 0))) odds.row(track).setConstant(-INFINITY);
  }
  return odds;
}

/// For each piece, a unit vector: the sum of a random direction for each piece that it moves with.
FloatMatrix piece_features(const SceneInference& inference, Random random) {
  const FloatMatrix& logits = inference.edge_logits();
  FloatMatrix directions(logits.rows(), scene_feature_count);
  for (Index piece = 0; piece < logits.rows(); ++piece) {
    const float size = std::sqrt(static_cast<float>(inference.pieces()[piece].size()));
    for (float& value : directions.row(piece)) value = random.below(2) == 0 ? size : -size;
  }
  const FloatMatrix same = 1 / (1 + (-logits / feature_temperature).array().min(30.0F).exp());
  return (same * directions).rowwise().normalized();
}

void write_features(const IndexList& tracks, const FloatMatrix& logits,
                    const FloatMatrix& of_pieces, FloatMatrix& features) {
  for (Index i = 0; i < logits.rows(); ++i) {
    if (std::isinf(logits(i, 0))) continue;
    const Eigen::RowVectorXf odds =
        (logits.row(i).array() - logits.row(i).maxCoeff()).max(-60.0F).exp();
    features.row(tracks[i]) = odds * of_pieces / odds.sum();
  }
}

struct Attempt {
  Segmentation found;
  FloatMatrix features;  ///< empty unless they are asked for
  double uncertainty = 0;
};

struct Request {
  const Scene& scene;
  const IndexList& usable;
  const SegmentOptions& options;
  bool with_features;
  IndexList priority;
};

/// Groups one sample, and assigns all tracks to its motions.
Attempt attempt(const Request& request, Index number, const Execution& execution) {
  const SegmentOptions& options = request.options;
  Random random(options.seed + (static_cast<std::uint64_t>(number) << 48));
  const PreferenceAnalysis analysis =
      analyse_sample(request.scene, request.usable, request.priority, random, execution);
  const bool drop_tiny = request.priority.empty() && size_of(request.usable) >= 2 * max_sample_size;
  const SceneInference inference(analysis, options.n_motions, drop_tiny, options.model, execution);
  const Merging merged =
      merge_pieces(inference.pieces(), inference.edge_logits(), options.n_motions);
  FloatMatrix of_pieces, features;
  if (request.with_features) {
    of_pieces = piece_features(inference, Random(number));
    features.setZero(request.scene.size(), scene_feature_count);
  }
  const auto labeller_for = [&](const PreferenceAnalysis& other) -> Labeller {
    return [&, by_piece = inference.labeller(other)](const TrackBatch& batch) {
      const FloatMatrix logits = by_piece(batch);
      if (request.with_features) write_features(batch.tracks, logits, of_pieces, features);
      return by_motion(logits, merged.motions);
    };
  };
  Segmentation found = label_tracks(analysis, {inference.pieces(), merged.motions}, request.usable,
                                    options.n_motions.has_value(), labeller_for, random, execution);
  return {std::move(found), std::move(features), merged.uncertainty};
}

Eigen::ArrayXd uncertainties(const std::vector<Attempt>& made) {
  return Eigen::ArrayXd::NullaryExpr(size_of(made), [&](Index i) { return made[i].uncertainty; });
}

bool is_enough(const std::vector<Attempt>& made, Index most) {
  return size_of(made) == most ||
         uncertainties(made).minCoeff() <= max_uncertainty * std::pow(size_of(made), 1.5);
}

/// For a scene that is larger than the sample. Each attempt takes all threads.
std::vector<Attempt> attempts_in_turn(Request request, const Execution& execution) {
  std::vector<Attempt> made{attempt(request, 0, execution)};
  std::copy_if(request.usable.begin(), request.usable.end(), std::back_inserter(request.priority),
               [&](Index track) { return made[0].found.labels[track] < 0; });
  if (size_of(request.priority) < min_priority_tracks) request.priority.clear();
  if (!request.priority.empty()) made[0] = attempt(request, 0, execution);
  while (!is_enough(made, max_large_attempts))
    made.push_back(attempt(request, size_of(made), execution));
  return made;
}

/// Each thread makes an attempt. Those that one thread would not have made are dropped.
std::vector<Attempt> attempts_side_by_side(const Request& request, const Execution& execution) {
  const Execution alone{1, execution.instruction_set};
  const double work = track_work * static_cast<double>(request.usable.size());
  std::vector<Attempt> made;
  for (;;) {
    const Index first = size_of(made), count = first == 0 ? 1 : max_attempts - first;
    const double all = work * static_cast<double>(count);
    std::vector<Attempt> next(std::min<Index>(count, thread_count(execution, all)));
    parallel_for({"grouping", size_of(next), all}, execution,
                 [&](Index i, Checkpoint&) { next[i] = attempt(request, first + i, alone); });
    for (Attempt& each : next) {
      made.push_back(std::move(each));
      if (is_enough(made, max_attempts)) return made;
    }
  }
}

std::vector<Attempt> attempts(const Request& request, Execution execution) {
  // libtorch has its own threads.
  if (request.options.model.libtorch() != nullptr) execution.threads = 1;
  return size_of(request.usable) > max_sample_size ? attempts_in_turn(request, execution)
                                                   : attempts_side_by_side(request, execution);
}

Vector vote_weights(const std::vector<Attempt>& made) {
  const Eigen::ArrayXd each = uncertainties(made);
  const Eigen::ArrayXd weights = (vote_decay_rate * (each.minCoeff() - each)).exp();
  return weights / weights.sum();
}

}  // namespace

Segmentation segment_with_network(const Scene& scene, const IndexList& usable,
                                  const SegmentOptions& options, const Execution& execution) {
  std::vector<Attempt> made = attempts({scene, usable, options, false, {}}, execution);
  std::vector<Segmentation> candidates;
  candidates.reserve(made.size());
  for (Attempt& each : made) candidates.push_back(std::move(each.found));
  return consensus(candidates, vote_weights(made));
}

FloatMatrix scene_features(const Scene& scene, const Model& model, const Execution& execution) {
  const SegmentOptions options{std::nullopt, 0, Method::hybrid, model};
  const std::vector<Attempt> made =
      attempts({scene, scene.usable_tracks(), options, true, {}}, execution);
  // Each attempt has its own random directions, so the sum is a projection of all side by side.
  const Eigen::VectorXf scales = vote_weights(made).cast<float>().cwiseSqrt();
  FloatMatrix sum = FloatMatrix::Zero(scene.size(), scene_feature_count);
  for (Index i = 0; i < scales.size(); ++i) sum += scales[i] * made[i].features;
  for (auto row : sum.rowwise()) row.normalize();
  return sum;
}

}  // namespace trajkit::motion
