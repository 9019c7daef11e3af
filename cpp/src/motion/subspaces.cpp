#include "trajkit/motion/subspaces.hpp"

#include <limits>
#include <stdexcept>
#include <string>

#include "motion/fit.hpp"
#include "motion/stages.hpp"

namespace trajkit::motion {

Subspaces fit_subspaces(const Tracks& tracks, const Eigen::Ref<const Indices>& labels,
                        const Model& model, const Execution& execution) {
  const Scene scene(tracks, frames_to_fit, execution);
  if (labels.size() != scene.size() || labels.minCoeff() < -1 ||
      labels.maxCoeff() >= scene.size()) {
    throw std::invalid_argument("labels must hold one for each of the " +
                                std::to_string(scene.size()) +
                                " tracks, from -1 to below that count");
  }
  const Index count = labels.maxCoeff() + 1;
  std::vector<std::vector<Index>> groups(count);
  for (Index track = 0; track < scene.size(); ++track) {
    if (labels[track] >= 0) groups[labels[track]].push_back(track);
  }
  const Filled filled(scene, model, execution);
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
