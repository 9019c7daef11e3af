#include "motion/geometry/kernels/two_view.hpp"

namespace trajkit::kernels {
namespace {

// The scene network needs only a rough fit, and is trained on this one.
constexpr int depth_rounds = 2;

/// A pair in which few tracks were seen says little about others.
Floats pair_reliability(Rows<const float> rows) {
  return min(max((rows.get(support_row) - 2) / 6, Floats{}), Floats{} + 1);
}

/// The residual of the homography, measured from depth 0.
Offset parallax_of(Rows<const float> rows, const Correspondence& step, Offset remainder) {
  const Floats plane = rows.form(parallax_rows + 2).at(step);
  return {remainder.x + (plane * rows.get(parallax_rows)),
          remainder.y + (plane * rows.get(parallax_rows + 1))};
}

/// Fits the models of a group. The plane-plus-parallax model, residual = depth * parallax, comes by
/// alternating least squares.
class Fitter {
 public:
  Fitter(Correspondences matches, WeightedTracks members, float* scratch, float* models)
      : matches_(matches),
        members_(members),
        depths_(scratch),
        remainders_(scratch + members.size),
        models_(models) {}

  void fit_maps(Index pair) const {
    const auto steps = [&](Index i) { return step(i, pair); };
    const AffineFit affine(members_.size, steps);
    const Rows<float> rows{models_ + pair, matches_.pairs};
    rows.set(translation_rows, affine.shift.x);
    rows.set(translation_rows + 1, affine.shift.y);
    rows.set(centre_rows, affine.centre.x);
    rows.set(centre_rows + 1, affine.centre.y);
    rows.set(spread_row, affine.spread);
    rows.set(support_row, affine.support);
    affine.write(rows, affine_rows);
    ProjectiveFit projective(affine, members_.size, steps);
    projective.write_homography(rows, homography_rows);
    projective.write_fundamental(rows, fundamental_rows);
    start_parallax(pair);
  }

  void fit_depths() const {
    for (Index i = 0; i < members_.size; ++i) {
      Floats along{}, length{};
      for (Index pair = 0; pair < matches_.pairs; pair += float_lanes) {
        const Rows<const float> rows{models_ + pair, matches_.pairs};
        const Correspondence s = step(i, pair);
        const Offset unit{rows.get(parallax_rows), rows.get(parallax_rows + 1)};
        const Offset off = parallax_of(rows, s, remainder(i, pair));
        along += s.weight * off.dot(unit);
        length += s.weight * unit.square();
      }
      const Four sums = sum_each(along, length, along, length);
      depths_[i] = sums[0] / (sums[1] + 1e-16F);
    }
  }

  /// Each pair has its own plane of depth 0, since it sees other tracks.
  void fit_parallax(Index pair) const {
    Floats sum{}, x{}, y{}, xx{}, xy{}, yy{}, z{}, zx{}, zy{}, zz{};
    const Rows<float> rows{models_ + pair, matches_.pairs};
    const Offset centre{rows.get(centre_rows), rows.get(centre_rows + 1)};
    Offset moved{};
    for (Index i = 0; i < members_.size; ++i) {
      const Correspondence s = step(i, pair);
      const Offset off = remainder(i, pair);
      const Floats weighted = s.weight * depths_[i];
      x = s.x - centre.x;
      y = s.y - centre.y;
      sum += s.weight;
      xx += s.weight * x * x;
      xy += s.weight * x * y;
      yy += s.weight * y * y;
      z += weighted;
      zx += weighted * x;
      zy += weighted * y;
      zz += weighted * depths_[i];
      moved = {moved.x + (weighted * off.x), moved.y + (weighted * off.y)};
    }
    const Floats regulariser = (1e-4F * (xx + yy)) + 1e-12F;
    xx += regulariser;
    yy += regulariser;
    const Floats inverse = 1 / ((xx * yy) - (xy * xy)), mean = z / (sum + 1e-12F);
    const Floats by_x = ((yy * zx) - (xy * zy)) * inverse, by_y = ((xx * zy) - (xy * zx)) * inverse;
    const Floats depth_variance =
        max(zz - (mean * z) - (by_x * zx) - (by_y * zy), (1e-3F * zz) + 1e-20F);
    rows.set(parallax_rows, moved.x / depth_variance);
    rows.set(parallax_rows + 1, moved.y / depth_variance);
    rows.set(parallax_rows + 2,
             LinearForm{mean - (by_x * centre.x) - (by_y * centre.y), by_x, by_y});
  }

 private:
  [[nodiscard]] Correspondence step(Index i, Index pair) const {
    Correspondence s = load_correspondence(matches_, members_.tracks[i], pair);
    s.weight *= members_.weights[members_.tracks[i]];
    return s;
  }

  [[nodiscard]] Rows<float> remainder_rows(Index i, Index pair) const {
    return {remainders_ + (2 * i * matches_.pairs) + pair, matches_.pairs};
  }

  [[nodiscard]] Offset remainder(Index i, Index pair) const {
    return {remainder_rows(i, pair).get(0), remainder_rows(i, pair).get(1)};
  }

  /// The third moment of the homography's residuals has the same sign in all pairs.
  void start_parallax(Index pair) const {
    Offset skew{};
    Floats squares{};
    for (Index i = 0; i < members_.size; ++i) {
      const Correspondence s = step(i, pair);
      const Offset off = homography_error({models_ + pair, matches_.pairs}, homography_rows, s);
      remainder_rows(i, pair).set(0, off.x);
      remainder_rows(i, pair).set(1, off.y);
      const Floats weight = s.weight * off.square();
      skew = {skew.x + (weight * off.x), skew.y + (weight * off.y)};
      squares += weight;
    }
    const Rows<float> rows{models_ + pair, matches_.pairs};
    rows.set(parallax_rows, skew.x / (squares + 1e-20F));
    rows.set(parallax_rows + 1, skew.y / (squares + 1e-20F));
    rows.set(parallax_rows + 2, LinearForm{});
  }

  Correspondences matches_;
  WeightedTracks members_;
  float *depths_, *remainders_, *models_;
};

void fit(Correspondences matches, WeightedTracks members, float* scratch, float* models) {
  const Fitter fitter(matches, members, scratch, models);
  for (Index pair = 0; pair < matches.pairs; pair += float_lanes) fitter.fit_maps(pair);
  for (int round = 0; round < depth_rounds; ++round) {
    fitter.fit_depths();
    for (Index pair = 0; pair < matches.pairs; pair += float_lanes) fitter.fit_parallax(pair);
  }
}

/// A track's weighted sums over the pairs.
struct Sums {
  Four depth, squares, logs, sizes, products;
};

Sums sum_over_pairs(Correspondences matches, Index track, const float* models) {
  Floats shift{}, affine{}, homography{}, fundamental{}, parallax{}, along{}, length{}, total{};
  Floats log_homography{}, log_fundamental{}, distance{}, spread{}, speed{}, mean_speed{};
  Floats divergence{}, agreement{}, heading{};
  for (Index pair = 0; pair < matches.pairs; pair += float_lanes) {
    const Rows<const float> rows{models + pair, matches.pairs};
    const Correspondence s = load_correspondence(matches, track, pair);
    const Floats weight = s.weight * pair_reliability(rows);
    const Offset remainder = homography_error(rows, homography_rows, s);
    const Offset off = parallax_of(rows, s, remainder);
    const Offset unit{rows.get(parallax_rows), rows.get(parallax_rows + 1)};
    const Offset mean{rows.get(translation_rows), rows.get(translation_rows + 1)};
    const Offset step{s.u - s.x, s.v - s.y}, relative{step.x - mean.x, step.y - mean.y};
    const Offset place{s.x - rows.get(centre_rows), s.y - rows.get(centre_rows + 1)};
    const Floats epipolar =
        min(squared_epipolar_distance(rows, fundamental_rows, s), Floats{} + 1e4F);
    total += weight;
    shift += weight * relative.square();
    affine += weight * affine_error(rows, affine_rows, s).square();
    homography += weight * remainder.square();
    fundamental += weight * epipolar;
    parallax += weight * off.square();
    along += weight * off.dot(unit);
    length += weight * unit.square();
    log_homography += weight * fast_log2<Floats, Ints>(remainder.square());
    log_fundamental += weight * fast_log2<Floats, Ints>(epipolar);
    distance += weight * place.square();
    spread += weight * rows.get(spread_row);
    speed += weight * step.square();
    mean_speed += weight * mean.square();
    divergence += weight * place.dot(relative);
    agreement += weight * step.dot(mean);
    heading += weight * place.dot(mean);
  }
  return {sum_each(parallax, along, length, total),
          sum_each(shift, affine, homography, fundamental),
          sum_each(log_homography, log_fundamental, spread, distance),
          sum_each(distance, speed, mean_speed, shift),
          sum_each(divergence, agreement, heading, heading)};
}

void write_residuals(const Sums& sums, float* row) {
  using FourInts = std::int32_t __attribute__((vector_size(16)));
  const Four depth = sums.depth, sizes = sums.sizes + 1e-12F;
  const float share = 1 / (depth[3] + 1e-12F);
  const float subspace = depth[0] - (depth[1] * depth[1] / (depth[2] + 1e-20F));
  const Four logs = sums.logs * share;
  const Four others = fast_log2<Four, FourInts>(Four{subspace * share, logs[2], logs[3]});
  const Four cosines = sums.products / sqrt(Four{sizes[0], sizes[1], sizes[0], 1} *
                                            Four{sizes[3], sizes[2], sizes[2], 1});
  store(row, fast_log2<Four, FourInts>(sums.squares * share));
  store(row + subspace_residual, Four{others[0], logs[0], logs[1], depth[3]});
  store(row + relative_distance, Four{others[2] - others[1], cosines[0], cosines[1], cosines[2]});
}

void measure(Correspondences matches, const Index* tracks, Index size, const float* models,
             float* residual_rows) {
  // In a short loop of their own, the divisions and roots of several tracks overlap.
  constexpr Index block = 32;
  Sums sums[block];
  for (Index first = 0; first < size; first += block) {
    const Index count = size - first < block ? size - first : block;
    for (Index i = 0; i < count; ++i) sums[i] = sum_over_pairs(matches, tracks[first + i], models);
    for (Index i = 0; i < count; ++i)
      write_residuals(sums[i], residual_rows + ((first + i) * residual_count));
  }
}

}  // namespace

const FitKernels FitKernels::TRAJKIT_INSTRUCTION_SET{kernels::fit, kernels::measure};

}  // namespace trajkit::kernels
