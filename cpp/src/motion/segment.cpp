#include "trajkit/motion/segment.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>

#include "motion/scene.hpp"
#include "motion/stages.hpp"
#include "motion/subspace.hpp"
#include "motion/ward.hpp"
#include "parallel_for.hpp"

namespace trajkit::motion {
namespace {

using Members = std::vector<Index>;

// Ward's method takes about 0.1 s and 36 MB for this many, and grows with the square.
constexpr Index most_grouped = 3000;
constexpr Index most_motions_sought = 6;
// One more motion must shrink the typical residual by this factor. Residuals count as at least
// this share of the scene's size. Chosen on synthetic scenes and the `tune` halves.
constexpr double gain_for_a_motion = 1.15;
constexpr double least_residual = 1e-3;

void check_count(std::optional<Index> n_motions, Index usable) {
  if (n_motions && *n_motions < 1) {
    throw std::invalid_argument("n_motions is " + std::to_string(*n_motions) +
                                "; it must be at least 1");
  }
  if (usable == 0) throw std::invalid_argument("no track is seen in two frames or more");
  if (n_motions > usable) {
    throw std::invalid_argument("n_motions is " + std::to_string(*n_motions) + ", but only " +
                                std::to_string(usable) + " tracks are seen in two frames or more");
  }
  if (n_motions > most_grouped) {
    throw std::invalid_argument("n_motions is " + std::to_string(*n_motions) + "; the limit is " +
                                std::to_string(most_grouped));
  }
}

/// The same on every platform, which `std::sample` is not.
Members sample_of(Members tracks) {
  const auto size = static_cast<Index>(tracks.size());
  if (size <= most_grouped) return tracks;
  std::mt19937_64 random;  // NOLINT(bugprone-random-generator-seed): results must repeat
  for (Index i = 0; i < most_grouped; ++i) std::swap(tracks[i], tracks[i + (random() % (size - i))]);
  tracks.resize(most_grouped);
  return tracks;
}

/// The tracks of each label, the largest group first.
std::vector<Members> groups_of(const Members& tracks, const Indices& labels) {
  std::vector<Members> groups(labels.maxCoeff() + 1);
  for (Index i = 0; i < labels.size(); ++i) groups[labels[i]].push_back(tracks[i]);
  std::sort(groups.begin(), groups.end(), [](const Members& a, const Members& b) {
    return a.size() != b.size() ? a.size() > b.size() : a < b;
  });
  return groups;
}

/// The cut with the least geometric mean of residuals, after a charge for each motion.
Index count_motions(const Scene& scene, const Tracks& filled, const Members& tracks,
                    const Ward& ward, Checkpoint& checkpoint) {
  const auto size = static_cast<Index>(tracks.size());
  Index best = 1;
  double least = std::numeric_limits<double>::infinity();
  for (Index count = 1; count <= std::min(most_motions_sought, size); ++count) {
    const std::vector<Members> groups = groups_of(tracks, ward.cut(count));
    // So few tracks fit a subspace whatever they are.
    if (count > 1 && static_cast<Index>(groups.back().size()) <= rank) break;
    double score = static_cast<double>(count * size) * std::log(gain_for_a_motion);
    for (const Members& group : groups) {
      const auto members = static_cast<double>(group.size());
      const double freedom = std::sqrt(members / std::max(members - rank, 1.0));
      const Vector residuals = fit_subspace(scene, filled, group, checkpoint).residuals;
      score += ((freedom * residuals.array()) + (least_residual * scene.scale())).log().sum();
    }
    if (score < least) {
      least = score;
      best = count;
    }
  }
  return best;
}

Segmentation describe_groups(const Scene& scene, const Tracks& filled,
                             const std::vector<Members>& groups, const Execution& execution) {
  const auto count = static_cast<Index>(groups.size());
  Segmentation found{Indices::Constant(scene.size(), -1), std::vector<Matrix>(count),
                     Vector::Constant(scene.size(), std::numeric_limits<double>::quiet_NaN())};
  const Job job{"fitting subspaces", count, 30 * static_cast<double>(filled.size())};
  parallel_for(job, execution, [&](Index label, Checkpoint& checkpoint) {
    Subspace subspace = fit_subspace(scene, filled, groups[label], checkpoint);
    found.labels(groups[label]).setConstant(label);
    found.residuals(groups[label]) = subspace.residuals;
    found.subspaces[label] = std::move(subspace.basis);
  });
  return found;
}

}  // namespace

Segmentation segment(const Tracks& tracks, std::optional<Index> n_motions, const Model& model,
                     const Execution& execution) {
  const Scene scene(tracks, frames_to_fit, execution);
  Members usable;
  bool gaps = false;
  for (Index track = 0; track < scene.size(); ++track) {
    if (scene.seen_frames(track) >= frames_to_embed) usable.push_back(track);
    gaps = gaps || scene.can_fill(track);
  }
  check_count(n_motions, static_cast<Index>(usable.size()));

  const Matrix completed = gaps ? complete(scene, model, execution) : Matrix();
  const Tracks filled = gaps ? Tracks(completed) : tracks;
  const FloatMatrix features = embed(scene, model, execution);

  const Members sample = sample_of(usable);
  const FloatMatrix sampled = features(sample, Eigen::all);
  const Ward ward(sampled, execution);
  if (!n_motions) {
    run_serially("counting motions", execution, [&](Checkpoint& checkpoint) {
      n_motions = count_motions(scene, filled, sample, ward, checkpoint);
    });
  }
  Indices labels = ward.cut(n_motions.value_or(1));
  if (sample.size() < usable.size()) {
    Indices all = Indices::Constant(scene.size(), -1);
    all(usable) = labels(nearest_rows(features(usable, Eigen::all), sampled, execution));
    all(sample) = labels;
    labels = all(usable);
  }
  return describe_groups(scene, filled, groups_of(usable, labels), execution);
}

}  // namespace trajkit::motion
