#include "motion/subspace_fit.hpp"

#include <Eigen/Cholesky>
#include <Eigen/QR>
#include <Eigen/SVD>
#include <algorithm>
#include <limits>
#include <random>

#include "motion/stages.hpp"
#include "trajkit/motion/subspaces.hpp"

namespace trajkit::motion {
namespace {

// Iterating on twice the rank shrinks the error by (σ9 / σ4)² a round.
constexpr Index iterated_rank = 2 * rank;
constexpr int power_rounds = 2;
// The guess in a gap holds the fit in place where too little is seen, and follows it elsewhere.
constexpr double guess_weight = 1e-3;
// Refining stops when a round takes less than this share off the sum of squares.
constexpr double min_relative_gain = 0.003;
constexpr int max_refinements = 300;
// In a group of at least this size, a track whose leverage (its diagonal entry of the hat matrix)
// is higher than this has bent the subspace towards itself, and would seem to fit best of all. The
// fit is made again without it.
constexpr Index min_tracks_for_leverage = 5 * rank;
constexpr double max_leverage = 0.7;
constexpr int max_refits = 4;
// Only to keep the equations solvable.
constexpr double min_ridge = 1e-13;

using Columns = Eigen::MatrixXd;

Columns orthonormal(const Columns& columns) {
  return columns.householderQr().householderQ() * Columns::Identity(columns.rows(), columns.cols());
}

Eigen::Vector4d solve(Eigen::Matrix4d gram, const Eigen::Vector4d& right, double ridge) {
  gram.diagonal().array() += (ridge * gram.diagonal().array()) + 1e-12;
  return gram.llt().solve(right);
}

/// The first right singular vectors, by subspace iteration: linear in the size of `rows`.
Basis principal_directions(const Matrix& rows, Checkpoint& checkpoint) {
  const Index width = std::min({iterated_rank, rows.rows(), rows.cols()});
  Basis basis = Basis::Zero(rows.cols(), rank);
  if (width == 0) return basis;
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): results must repeat
  Matrix sums = Matrix::Zero(width, rows.cols());
  for (Index row = 0; row < rows.rows(); ++row) {
    sums.row(row % width) += (random() % 2 == 0 ? 1.0 : -1.0) * rows.row(row);
  }
  Columns directions = sums.transpose();
  for (int round = 0; round < power_rounds; ++round) {
    checkpoint.spend(5 * rows.size());
    directions = rows.transpose() * (rows * orthonormal(directions));
  }
  const Index kept = std::min(rank, width);
  basis.leftCols(kept) = directions.jacobiSvd(Eigen::ComputeThinU).matrixU().leftCols(kept);
  return basis;
}

/// Removes the tracks of high leverage. Returns whether there were any.
bool drop_high_leverage(std::vector<Index>& tracks, const Matrix& rows, const Basis& basis) {
  if (rows.rows() < min_tracks_for_leverage) return false;
  const Vector leverage = orthonormal(rows * basis).rowwise().squaredNorm();
  std::vector<Index> kept;
  for (Index row = 0; row < rows.rows(); ++row) {
    if (leverage[row] <= max_leverage) kept.push_back(tracks[row]);
  }
  std::swap(tracks, kept);
  return tracks.size() < kept.size();
}

/// Alternating least squares on the seen entries. The gaps of `rows` follow the fit.
void refine(const Scene& scene, const std::vector<Index>& tracks, Matrix& rows, Basis& basis,
            Checkpoint& checkpoint) {
  const Index columns = rows.cols();
  const auto weight = [&](Index row, Index column) {
    return scene.seen(tracks[row], column / 2) ? 1 : guess_weight;
  };
  double before = std::numeric_limits<double>::infinity();
  for (int round = 0; round < max_refinements; ++round) {
    double squares = 0;
    std::vector<Eigen::Matrix4d> grams(columns / 2, Eigen::Matrix4d::Zero());
    Basis rights = Basis::Zero(columns, rank);
    for (Index row = 0; row < rows.rows(); ++row) {
      checkpoint.spend(15 * columns);
      Eigen::Matrix4d gram = Eigen::Matrix4d::Zero();
      Eigen::Vector4d right = Eigen::Vector4d::Zero();
      for (Index column = 0; column < columns; ++column) {
        const Eigen::Vector4d weighted = weight(row, column) * basis.row(column);
        gram.noalias() += weighted * basis.row(column);
        right += weighted * rows(row, column);
      }
      const Eigen::Vector4d found = solve(gram, right, min_ridge);
      const Eigen::Matrix4d outer = found * found.transpose();
      for (Index column = 0; column < columns; ++column) {
        const double entry_weight = weight(row, column);
        const double fitted = basis.row(column) * found;
        if (entry_weight < 1) rows(row, column) = fitted;
        squares += (rows(row, column) - fitted) * (rows(row, column) - fitted);
        if (column % 2 == 0) grams[column / 2] += entry_weight * outer;
        rights.row(column) += (entry_weight * rows(row, column)) * found;
      }
    }
    for (Index column = 0; column < columns; ++column) {
      basis.row(column) = solve(grams[column / 2], rights.row(column), min_ridge);
    }
    basis = orthonormal(basis);
    if (squares >= (1 - min_relative_gain) * before) break;
    before = squares;
  }
}

/// `columns` is `basis` with its columns contiguous.
double residual(const Scene& scene, Index track, const Basis& basis, const Columns& columns,
                Vector& scratch) {
  if (scene.seen_frames(track) < frames_to_fit) return 0;
  const Eigen::Map<const Vector> pixels(scene.pixels(track).data(), basis.rows());
  const bool whole = scene.seen_frames(track) == scene.frames();
  const Eigen::Vector4d w = whole ? Eigen::Vector4d(columns.transpose().lazyProduct(pixels))
                                  : fit_weights(basis, pixels.data(), min_ridge);
  scratch = pixels - w[0] * columns.col(0) - w[1] * columns.col(1) - w[2] * columns.col(2) -
            w[3] * columns.col(3);
  for (Index frame = 0; !whole && frame < scene.frames(); ++frame) {
    if (!scene.seen(track, frame)) scratch.segment<2>(2 * frame).setZero();
  }
  return std::sqrt(scratch.squaredNorm() / static_cast<double>(scene.seen_frames(track)));
}

/// The linear subspace nearest to the seen pixels of some tracks. `filled` holds all tracks of the
/// scene with a guess in their gaps, from which the fit starts.
Basis fit_basis(const Scene& scene, const Tracks& filled, const IndexList& members,
                Checkpoint& checkpoint) {
  std::vector<Index> informative;
  std::copy_if(members.begin(), members.end(), std::back_inserter(informative),
               [&](Index track) { return scene.seen_frames(track) >= frames_to_fit; });
  Matrix rows;
  Basis basis;
  for (int fit = 0; fit == 0 || (fit <= max_refits && drop_high_leverage(informative, rows, basis));
       ++fit) {
    rows = rows_of<Matrix>(filled, informative);
    basis = principal_directions(rows, checkpoint);
  }
  if (rows.rows() > rank && std::any_of(informative.begin(), informative.end(),
                                        [&](Index track) { return scene.can_fill(track); })) {
    refine(scene, informative, rows, basis, checkpoint);
  }
  return basis;
}

}  // namespace

Eigen::Vector4d fit_weights(const Basis& basis, const double* track, double ridge) {
  Eigen::Matrix4d gram = Eigen::Matrix4d::Zero();
  Eigen::Vector4d right = Eigen::Vector4d::Zero();
  for (Index row = 0; row < basis.rows(); row += 2) {
    if (std::isnan(track[row] + track[row + 1])) continue;
    const auto both = basis.middleRows<2>(row);
    gram.noalias() += both.transpose() * both;
    right.noalias() += both.transpose() * Eigen::Vector2d(track[row], track[row + 1]);
  }
  return solve(gram, right, ridge);
}

Subspaces fit_subspaces(const Tracks& tracks, const Eigen::Ref<const Indices>& labels,
                        const Model& model, const Execution& execution) {
  const Scene scene(tracks, frames_to_embed, execution);
  scene.check_labels(labels);
  const std::vector<IndexList> groups = members_of(labels);
  const auto count = static_cast<Index>(groups.size());
  const Matrix completed =
      scene.has_gaps_to_fill() ? complete(scene, labels, model, execution) : Matrix();
  const Tracks filled = completed.size() > 0 ? Tracks(completed) : scene.tracks();
  Subspaces found{std::vector<Matrix>(count),
                  Vector::Constant(scene.size(), std::numeric_limits<double>::quiet_NaN())};
  const Job job{"fitting subspaces", count,
                (scene.has_gaps_to_fill() ? 200.0 : 15.0) * static_cast<double>(tracks.size())};
  parallel_for(job, execution, [&](Index label, Checkpoint& checkpoint) {
    const Basis basis = fit_basis(scene, filled, groups[label], checkpoint);
    found.bases[label] = basis;
    const Columns columns = basis;
    Vector scratch;
    for (const Index track : groups[label]) {
      checkpoint.spend(10 * scene.frames());
      found.residuals[track] = residual(scene, track, basis, columns, scratch);
    }
  });
  return found;
}

}  // namespace trajkit::motion
