#include "motion/geometry/oversegmentation.hpp"

#include <cmath>

#include "motion/dendrogram.hpp"
#include "motion/geometry/motion_models.hpp"

namespace trajkit::motion {
namespace {

// So that a track with no affinity at all still has a weight.
constexpr float base_affinity = 1e-7F;

// A piece is split if it has this many tracks, and its log2 squared residual exceeds the median
// piece's by this much. Chosen on synthetic scenes and the `tune` halves.
constexpr Index min_split_tracks = 10, max_splits = 24;
constexpr float split_residual_excess = 6;
// Cauchy weights: w / (1 + r² / (c m)), for the median m of the squared residuals r² in a piece.
constexpr float cauchy_scale = 6;

/// For each track, the logarithm of a squared distance from the models of its piece.
Eigen::ArrayXf piece_residuals(const Correspondences& matches, const IndexList& piece,
                               const std::vector<float>& weights, MotionModels& models) {
  models.fit(matches, piece, weights);
  const ResidualRows each = models.residual_rows(matches, piece);
  return (each.col(kernels::subspace_residual) + each.col(kernels::affine_residual)) / 2;
}

std::vector<IndexList> cluster_tracks(const FloatMatrix& affinities, const IndexList& tracks,
                                      Index count, const Execution& execution) {
  const Index size = size_of(tracks);
  const AffinityPooling all(affinities, {tracks}, execution);
  FloatRow totals(size);
  for (Index i = 0; i < size; ++i)
    totals[i] = all.sum(0, tracks[i]) + (base_affinity * static_cast<float>(size));
  const FloatRow shares = totals.inverse();
  FloatMatrix costs = Dendrogram::allocate_costs(size);
  for (Index i = 0; i < size; ++i) {
    auto row = costs.row(i).head(size).array();
    const float* given = &affinities(tracks[i], 0);
    if (size < affinities.rows()) {
      for (Index j = 0; j < size; ++j) row[j] = given[tracks[j]];
      given = row.data();
    }
    row = (FloatRow::Map(given, size) + base_affinity) * (-shares[i] * shares);
  }
  std::vector<IndexList> pieces =
      members_of(Dendrogram(std::move(costs), totals, Linkage::average, execution).cut(count));
  for (IndexList& piece : pieces) piece = pick(tracks, piece);
  return pieces;
}

}  // namespace

std::vector<IndexList> oversegment(const TrackBatch& sample, const Eigen::ArrayX<bool>& wanted,
                                   std::optional<Index> n_motions, const Execution& execution) {
  IndexList kept;
  for (Index track = 0; track < sample.matches.size(); ++track) {
    if (wanted[track] && sample.matches.seen_share(track) > 0) kept.push_back(track);
  }
  if (size_of(kept) < n_motions.value_or(1)) kept = numbers_below(sample.matches.size());
  // Short tracks need more frame pairs, and also split into more pieces over time. Half as many
  // pieces again did no better on synthetic scenes.
  const Index usual = 8 + (size_of(kept) / 40) + (2 * sample.matches.pairs() / kernels::lane_block);
  const Index count = std::max(std::min(usual, size_of(kept) / rank), 2 * n_motions.value_or(0));
  return cluster_tracks(sample.affinities, kept, std::clamp<Index>(count, 1, size_of(kept)),
                        execution);
}

void split_poor_fits(const TrackBatch& sample, std::vector<IndexList>& pieces,
                     std::vector<float>& weights, const Execution& execution) {
  MotionModels models(sample.matches.pairs(), execution);
  const Index first_count = size_of(pieces);
  std::vector<Eigen::ArrayXf> residual_rows(first_count);
  Eigen::VectorXf medians = Eigen::VectorXf::Zero(first_count + max_splits);
  const auto measure = [&](Index i) {
    residual_rows[i] = piece_residuals(sample.matches, pieces[i], weights, models);
    medians[i] = median(residual_rows[i]);
  };
  for (Index i = 0; i < first_count; ++i) measure(i);
  const float limit = median(medians.head(first_count)) + split_residual_excess;
  for (Index count = first_count; count < medians.size(); ++count) {
    Index worst = -1;
    for (Index i = 0; i < count; ++i) {
      if (size_of(pieces[i]) >= min_split_tracks &&
          medians[i] > (worst < 0 ? limit : medians[worst]))
        worst = i;
    }
    if (worst < 0) break;
    std::vector<IndexList> halves = cluster_tracks(sample.affinities, pieces[worst], 2, execution);
    pieces[worst] = std::move(halves[0]);
    pieces.push_back(std::move(halves[1]));
    residual_rows.emplace_back();
    measure(worst);
    measure(count);
  }
  for (Index i = 0; i < size_of(pieces); ++i) {
    for (Index j = 0; j < residual_rows[i].size(); ++j)
      weights[pieces[i][j]] /= 1 + (std::exp2(residual_rows[i][j] - medians[i]) / cauchy_scale);
  }
}

}  // namespace trajkit::motion
