#include "motion/geometry/consensus.hpp"

#include <algorithm>

namespace trajkit::motion {
namespace {

constexpr Index unmatched = -2;

/// The labels under the numbers of the reference. Motions are paired by falling overlap.
Indices renumbered(const Indices& labels, const Indices& reference) {
  Eigen::MatrixXi overlaps = Eigen::MatrixXi::Zero(labels.maxCoeff() + 2, reference.maxCoeff() + 2);
  for (Index track = 0; track < labels.size(); ++track) {
    if (labels[track] >= 0 && reference[track] >= 0) {
      ++overlaps(labels[track] + 1, reference[track] + 1);
    }
  }
  Indices numbers = Indices::Constant(overlaps.rows(), unmatched);
  numbers[0] = -1;
  for (Index own = 0, other = 0; overlaps.maxCoeff(&own, &other) > 0;) {
    numbers[own] = other - 1;
    overlaps.row(own).setZero();
    overlaps.col(other).setZero();
  }
  return numbers(labels.array() + 1);
}

const Indices& medoid(const std::vector<Segmentation>& candidates, const Vector& weights) {
  Vector costs = Vector::Zero(weights.size());
  for (Index i = 0; i < weights.size(); ++i) {
    for (Index j = 0; j < i; ++j) {
      const Indices& labels = candidates[i].labels;
      const auto differing = static_cast<double>(
          (renumbered(candidates[j].labels, labels).array() != labels.array()).count());
      costs[i] += weights[j] * differing;
      costs[j] += weights[i] * differing;
    }
  }
  Index best = 0;
  costs.minCoeff(&best);
  return candidates[best].labels;
}

/// Whether the vote would take over half of the tracks from some motion.
bool dissolves_a_motion(const Indices& voted, const Indices& reference) {
  Indices balance = Indices::Zero(reference.maxCoeff() + 2);
  for (Index track = 0; track < voted.size(); ++track) {
    if (reference[track] >= 0)
      balance[reference[track]] += voted[track] == reference[track] ? 1 : -1;
  }
  return balance.minCoeff() < 0;
}

}  // namespace

Segmentation consensus(const std::vector<Segmentation>& candidates, const Vector& weights) {
  if (candidates.size() == 1) return candidates[0];
  const Indices& reference = medoid(candidates, weights);
  const Index size = reference.size();
  std::vector<Indices> labels;
  labels.reserve(candidates.size());
  for (const Segmentation& candidate : candidates) {
    labels.push_back(renumbered(candidate.labels, reference));
  }
  const auto votes = [&](Index track, Index label) {
    double sum = 0;
    for (Index i = 0; i < weights.size(); ++i) {
      if (labels[i][track] == label) sum += weights[i] * candidates[i].confidence[track];
    }
    return std::min(sum, 1.0);
  };
  Segmentation found{reference, Vector(size)};
  for (Index track = 0; track < size; ++track) {
    Index& best = found.labels[track];
    for (const Indices& other : labels) {
      const Index rival = other[track];
      if (rival != best && rival != unmatched && votes(track, rival) > votes(track, best))
        best = rival;
    }
  }
  if (dissolves_a_motion(found.labels, reference)) found.labels = reference;
  for (Index track = 0; track < size; ++track) {
    found.confidence[track] = votes(track, found.labels[track]);
  }
  return found;
}

}  // namespace trajkit::motion
