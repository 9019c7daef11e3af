#include "trajkit/motion/segment.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <stdexcept>
#include <string>

#include "motion/fit.hpp"
#include "motion/scene.hpp"
#include "motion/stages.hpp"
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
  for (Index i = 0; i < most_grouped; ++i)
    std::swap(tracks[i], tracks[i + (random() % (size - i))]);
  tracks.resize(most_grouped);
  return tracks;
}

FloatMatrix rows_of(const FloatMatrix& features, const Members& tracks) {
  FloatMatrix rows(tracks.size(), features.cols());
  for (Index i = 0; i < rows.rows(); ++i) rows.row(i) = features.row(tracks[i]);
  return rows;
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

/// The sum of the logarithms of a group's residuals.
double misfit(const Scene& scene, const Tracks& filled, const Members& group,
              Checkpoint& checkpoint) {
  const auto size = static_cast<double>(group.size());
  // A fit to few tracks flatters them.
  const double freedom = std::sqrt(size / std::max(size - rank, 1.0));
  const Vector residuals = fit_subspace(scene, filled, group, checkpoint).residuals;
  return ((freedom * residuals.array()) + (least_residual * scene.scale())).log().sum();
}

/// The cut with the least geometric mean of residuals, after a charge for each motion.
Index count_motions(const Scene& scene, const Members& tracks, const Ward& ward, const Model& model,
                    const Execution& execution) {
  const Filled filled(scene, model, execution);
  const auto size = static_cast<Index>(tracks.size());
  std::map<Members, double> misfits;  // each cut has only two groups that the last did not
  std::vector<double> scores;
  run_serially("counting motions", execution, [&](Checkpoint& checkpoint) {
    for (Index count = 1; count <= std::min(most_motions_sought, size); ++count) {
      const std::vector<Members> groups = groups_of(tracks, ward.cut(count));
      // So few tracks fit a subspace whatever they are.
      if (count > 1 && static_cast<Index>(groups.back().size()) <= rank) break;
      double score = static_cast<double>(count * size) * std::log(gain_for_a_motion);
      for (const Members& group : groups) {
        const auto [entry, is_new] = misfits.try_emplace(group);
        if (is_new) entry->second = misfit(scene, filled.tracks(), group, checkpoint);
        score += entry->second;
      }
      scores.push_back(score);
    }
  });
  return 1 + (std::min_element(scores.begin(), scores.end()) - scores.begin());
}

}  // namespace

Indices segment(const Tracks& tracks, std::optional<Index> n_motions, const Model& model,
                const Execution& execution) {
  const Scene scene(tracks, frames_to_fit, execution);
  Members usable;
  for (Index track = 0; track < scene.size(); ++track) {
    if (scene.seen_frames(track) >= frames_to_embed) usable.push_back(track);
  }
  check_count(n_motions, static_cast<Index>(usable.size()));

  const FloatMatrix features = embed(scene, model, execution);
  const Members sample = sample_of(usable);
  const FloatMatrix sampled = rows_of(features, sample);
  const Ward ward(sampled, execution);
  const Indices cut =
      ward.cut(n_motions ? *n_motions : count_motions(scene, sample, ward, model, execution));

  Indices labels = Indices::Constant(scene.size(), -1);
  if (sample.size() < usable.size()) {
    labels(usable) = cut(nearest_rows(rows_of(features, usable), sampled, execution));
  }
  labels(sample) = cut;
  Index label = 0;
  for (const Members& group : groups_of(usable, labels(usable))) labels(group).setConstant(label++);
  return labels;
}

}  // namespace trajkit::motion
