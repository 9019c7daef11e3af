#include "trajkit/motion/subspaces.hpp"

#include <limits>

#include "motion/stages.hpp"
#include "motion/subspace_fit.hpp"

namespace trajkit::motion {

Subspaces fit_subspaces(const Tracks& tracks, const Eigen::Ref<const Indices>& labels,
                        const Model& model, const Execution& execution) {
  const Scene scene(tracks, frames_to_fit, execution);
  scene.check_labels(labels);
  const std::vector<IndexList> groups = members_of(labels);
  const auto count = static_cast<Index>(groups.size());
  const CompletedTracks filled(scene, labels, model, execution);
  Subspaces found{std::vector<Matrix>(count),
                  Vector::Constant(scene.size(), std::numeric_limits<double>::quiet_NaN())};
  const Job job{"fitting subspaces", count,
                (scene.has_gaps_to_fill() ? 200.0 : 15.0) * static_cast<double>(tracks.size())};
  parallel_for(job, execution, [&](Index label, Checkpoint& checkpoint) {
    Subspace subspace = fit_subspace(scene, filled.tracks(), groups[label], checkpoint);
    found.residuals(groups[label]) = subspace.residuals;
    found.bases[label] = std::move(subspace.basis);
  });
  return found;
}

}  // namespace trajkit::motion
