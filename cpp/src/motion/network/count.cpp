#include <algorithm>
#include <map>

#include "motion/network/grouping.hpp"
#include "motion/stages.hpp"
#include "motion/subspace_fit.hpp"

namespace trajkit::motion {
namespace {

constexpr Index max_counted_motions = 6;
// One more motion must shrink the typical residual by this factor. Residuals count as at least
// this share of the scene's size. Chosen on synthetic scenes and the `tune` halves.
constexpr double residual_ratio_per_motion = 1.35;
constexpr double residual_floor = 0.003;

/// The sum of the logarithms of a group's residuals.
double log_residual_sum(const Scene& scene, const Tracks& filled, const IndexList& group,
                        Checkpoint& checkpoint) {
  const auto size = static_cast<double>(group.size());
  auto rows = rows_of<Matrix>(filled, group);
  const Eigen::RowVectorXd mean = Eigen::RowVectorXd::Ones(rows.rows()) * rows / size;
  rows.rowwise() -= mean;
  const Matrix plane = principal_directions(rows, checkpoint).leftCols<2>();
  rows -= (rows * plane) * plane.transpose();
  // Three tracks fix a plane, so the residuals are corrected for those degrees of freedom.
  const double freedom = size / std::max(size - 3, 1.0);
  double sum = 0;
  for (Index row = 0; row < rows.rows(); ++row) {
    double squares = 0;
    for (Index frame = 0; frame < scene.frames(); ++frame) {
      if (scene.seen(group[row], frame))
        squares += rows.row(row).segment<2>(2 * frame).squaredNorm();
    }
    const double residual =
        std::sqrt(freedom * squares / static_cast<double>(scene.seen_frames(group[row])));
    sum += std::log(residual + (residual_floor * scene.scale()));
  }
  return sum;
}

/// The tracks of each group that are seen often enough to say anything.
std::vector<IndexList> informative_groups(const Scene& scene, const IndexList& tracks,
                                          const Indices& labels) {
  std::vector<IndexList> groups(labels.maxCoeff() + 1);
  for (Index i = 0; i < labels.size(); ++i) {
    if (scene.seen_frames(tracks[i]) >= frames_to_fit) groups[labels[i]].push_back(tracks[i]);
  }
  return groups;
}

}  // namespace

Index count_motions(const Scene& scene, const IndexList& tracks, const Dendrogram& ward,
                    const Model& model, const Execution& execution) {
  const CompletedTracks filled(scene, Indices::Constant(scene.size(), -1), model, execution);
  std::map<IndexList, double> sums;  // each cut has only two groups that the last did not
  std::vector<double> scores;
  run_serially("counting motions", execution, [&](Checkpoint& checkpoint) {
    for (Index count = 1; count <= max_counted_motions; ++count) {
      double score = 0;
      for (const IndexList& group : informative_groups(scene, tracks, ward.cut(count))) {
        const auto size = static_cast<Index>(group.size());
        // So few tracks fit a motion whatever they are.
        if (size <= rank) return;
        const auto [entry, is_new] = sums.try_emplace(group);
        if (is_new) entry->second = log_residual_sum(scene, filled.tracks(), group, checkpoint);
        score += entry->second +
                 (static_cast<double>(count * size) * std::log(residual_ratio_per_motion));
      }
      scores.push_back(score);
    }
  });
  return 1 + (std::min_element(scores.begin(), scores.end()) - scores.begin());
}

}  // namespace trajkit::motion
