#include "motion/geometry/pieces.hpp"

#include "motion/geometry/pull.hpp"
#include "motion/hierarchy.hpp"

namespace trajkit::motion {
namespace {

// So that a track with no affinity at all still has a weight.
constexpr float least_affinity = 1e-7F;

}  // namespace

Pieces cut_into_pieces(const FloatMatrix& affinities, const Members& tracks, Index count,
                       const Execution& execution) {
  const Index size = size_of(tracks);
  const Pull all(affinities, {tracks}, execution);
  FloatRow totals(size);
  for (Index i = 0; i < size; ++i) totals[i] = all.sum(0, tracks[i]) + (least_affinity * static_cast<float>(size));
  const FloatRow shares = totals.inverse();
  FloatMatrix costs = Hierarchy::blank_costs(size);
  for (Index i = 0; i < size; ++i) {
    auto row = costs.row(i).head(size).array();
    const float* given = &affinities(tracks[i], 0);
    if (size < affinities.rows()) {
      for (Index j = 0; j < size; ++j) row[j] = given[tracks[j]];
      given = row.data();
    }
    row = (FloatRow::Map(given, size) + least_affinity) * (-shares[i] * shares);
  }
  const Indices labels = Hierarchy(std::move(costs), totals, Linkage::average, execution).cut(count);

  Pieces pieces{std::vector<Members>(count), Eigen::MatrixXf::Zero(count, count),
                Eigen::MatrixXf::Zero(count, count)};
  for (Index i = 0; i < size; ++i) pieces.members[labels[i]].push_back(tracks[i]);
  const Pull pull(affinities, pieces.members, execution);
  for (Index i = 0; i < size; ++i) {
    for (Index piece = 0; piece < count; ++piece) {
      pieces.links(piece, labels[i]) += pull.sum(piece, tracks[i]);
      float& bond = pieces.bonds(piece, labels[i]);
      bond = std::max(bond, pull.most(piece, tracks[i]));
    }
  }
  return pieces;
}

}  // namespace trajkit::motion
