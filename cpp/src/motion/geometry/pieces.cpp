#include "motion/geometry/pieces.hpp"

#include <cmath>

#include "motion/geometry/models.hpp"
#include "motion/geometry/pull.hpp"
#include "motion/hierarchy.hpp"

namespace trajkit::motion {
namespace {

// So that a track with no affinity at all still has a weight.
constexpr float least_affinity = 1e-7F;

// A piece is cut again if it has this many tracks, and its squared distances are 2 to this power
// times those of the median piece. Chosen on synthetic scenes and the `tune` halves.
constexpr Index least_split = 10, most_splits = 24;
constexpr float bad_fit = 6;
// A track's weight is halved at this many times the median squared distance of its piece.
constexpr float tolerance = 6;

/// For each track, the logarithm of a squared distance from the models of its piece.
Eigen::ArrayXf misfits_in(const Views& views, const Members& piece,
                          const std::vector<float>& weights, Models& models) {
  models.fit(views, piece, weights);
  const Misfits each = models.misfits(views, piece);
  return (each.col(kernels::off_subspace) + each.col(kernels::off_affine)) / 2;
}

}  // namespace

std::vector<Members> cut_into_pieces(const FloatMatrix& affinities, const Members& tracks,
                                     Index count, const Execution& execution) {
  const Index size = size_of(tracks);
  const Pull all(affinities, {tracks}, execution);
  FloatRow totals(size);
  for (Index i = 0; i < size; ++i)
    totals[i] = all.sum(0, tracks[i]) + (least_affinity * static_cast<float>(size));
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
  std::vector<Members> pieces =
      members_of(Hierarchy(std::move(costs), totals, Linkage::average, execution).cut(count));
  for (Members& piece : pieces) piece = pick(tracks, piece);
  return pieces;
}

void split_misfits(const Batch& sample, std::vector<Members>& pieces, std::vector<float>& weights,
                   const Execution& execution) {
  Models models(sample.views.pairs(), execution);
  const auto first_count = static_cast<Index>(pieces.size());
  std::vector<Eigen::ArrayXf> misfits(first_count);
  Eigen::VectorXf usual = Eigen::VectorXf::Zero(first_count + most_splits);
  const auto measure = [&](Index i) {
    misfits[i] = misfits_in(sample.views, pieces[i], weights, models);
    usual[i] = median(misfits[i]);
  };
  for (Index i = 0; i < first_count; ++i) measure(i);
  const float limit = median(usual.head(first_count)) + bad_fit;
  for (Index count = first_count; count < usual.size(); ++count) {
    Index worst = -1;
    for (Index i = 0; i < count; ++i) {
      if (size_of(pieces[i]) >= least_split && usual[i] > (worst < 0 ? limit : usual[worst]))
        worst = i;
    }
    if (worst < 0) break;
    std::vector<Members> halves = cut_into_pieces(sample.affinities, pieces[worst], 2, execution);
    pieces[worst] = std::move(halves[0]);
    pieces.push_back(std::move(halves[1]));
    misfits.emplace_back();
    measure(worst);
    measure(count);
  }
  for (Index i = 0; i < static_cast<Index>(pieces.size()); ++i) {
    for (Index j = 0; j < misfits[i].size(); ++j)
      weights[pieces[i][j]] /= 1 + (std::exp2(misfits[i][j] - usual[i]) / tolerance);
  }
}

Pieces::Pieces(const FloatMatrix& affinities, std::vector<Members> cut, const Execution& execution)
    : members(std::move(cut)) {
  const auto count = static_cast<Index>(members.size());
  const Pull pull(affinities, members, execution);
  links.setZero(count, count);
  bonds.setZero(count, count);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j <= i; ++j) {
      float link = 0, bond = 0;
      for (const Index track : members[j]) {
        link += pull.sum(i, track);
        bond = std::max(bond, pull.most(i, track));
      }
      links(i, j) = links(j, i) = link;
      bonds(i, j) = bonds(j, i) = bond;
    }
  }
}

}  // namespace trajkit::motion
