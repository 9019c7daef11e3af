#pragma once

// Least-squares maps between two frames, with one frame pair in each lane.

#include "core/simd.hpp"
#include "motion/geometry/kernels/correspondences.hpp"

namespace trajkit::kernels {
namespace {

/// A track in a frame pair: it moves from (x, y) to (u, v).
struct Correspondence {
  Floats x, y, u, v, weight;
};

inline Correspondence load_correspondence(Correspondences matches, Index track, Index pair) {
  const float* at = matches.data + (track * field_count * matches.pairs) + pair;
  const auto field = [&](Index row) { return load<Floats>(at + (row * matches.pairs)); };
  return {field(from_x), field(from_y), field(to_x), field(to_y), field(pair_weight)};
}

/// A linear function of the position in the first frame.
struct LinearForm {
  Floats one, x, y;

  [[nodiscard]] Floats at(const Correspondence& step) const {
    return one + (x * step.x) + (y * step.y);
  }
};

inline LinearForm operator+(const LinearForm& a, const LinearForm& b) {
  return {a.one + b.one, a.x + b.x, a.y + b.y};
}
inline LinearForm operator+(const LinearForm& a, Floats b) { return {a.one + b, a.x, a.y}; }
inline LinearForm operator*(Floats a, const LinearForm& b) { return {a * b.one, a * b.x, a * b.y}; }

/// Rows over the pairs, from one pair on.
template <class Float>
struct Rows {
  Float* data;
  Index pairs;

  [[nodiscard]] Floats get(Index row) const { return load<Floats>(data + (row * pairs)); }
  [[nodiscard]] LinearForm form(Index row) const { return {get(row), get(row + 1), get(row + 2)}; }
  void set(Index row, Floats value) const { store(data + (row * pairs), value); }

  void set(Index row, const LinearForm& form) const {
    set(row, form.one);
    set(row + 1, form.x);
    set(row + 2, form.y);
  }
};

struct Offset {
  Floats x, y;

  [[nodiscard]] Floats dot(const Offset& other) const { return (x * other.x) + (y * other.y); }
  [[nodiscard]] Floats square() const { return dot(*this); }
};

inline Offset affine_error(Rows<const float> rows, Index first, const Correspondence& step) {
  return {step.u - rows.form(first).at(step), step.v - rows.form(first + 3).at(step)};
}

/// Not divided: the divisor is 1 at the centre of the tracks that were fitted.
inline Offset homography_error(Rows<const float> rows, Index first, const Correspondence& step) {
  const Floats divisor = rows.form(first + 6).at(step);
  return {(step.u * divisor) - rows.form(first).at(step),
          (step.v * divisor) - rows.form(first + 3).at(step)};
}

inline Floats squared_epipolar_distance(Rows<const float> rows, Index first,
                                        const Correspondence& step) {
  const Offset normal{rows.form(first).at(step), rows.form(first + 3).at(step)};
  const Floats off = rows.form(first + 6).at(step) + (step.u * normal.x) + (step.v * normal.y);
  return off * off / (normal.square() + 1e-20F);
}

// Squared distances count as at least this, in scene units: about a hundredth of a pixel.
constexpr float min_square = 2.5e-9F;

/// Within 0.05 of the base-2 logarithm: the bits of a float, read as a whole number.
template <class V, class I>
V fast_log2(V square) {
  const V bounded = max(min(square, V{} + 1e4F), V{}) + min_square;
  return (__builtin_convertvector(reinterpret_cast<I>(bounded), V) * 0x1p-23F) - 126.957F;
}

// Shares of a variance that keep equations solvable, for tracks in a line or at one point. They are
// a few roundings in single precision.
constexpr float ridge = 2e-6F, min_variance = 1e-7F;

/// The weighted means and covariance of the positions, and the affine map of the steps.
struct AffineFit {
  Floats share, support;  ///< 1 over the sum of the weights, and the count that they amount to
  Offset centre, shift;
  Floats spread, inverse_xx, inverse_xy, inverse_yy;
  LinearForm x, y;  ///< where a point goes, from where the centre goes

  template <class Steps>
  AffineFit(Index size, const Steps& steps) {
    Floats sum{}, squares{}, xx{}, xy{}, yy{};
    Offset place{}, move{}, move_x{}, move_y{};
    for (Index i = 0; i < size; ++i) {
      const Correspondence s = steps(i);
      const Floats wx = s.weight * s.x, wy = s.weight * s.y, dx = s.u - s.x, dy = s.v - s.y;
      sum += s.weight;
      squares += s.weight * s.weight;
      place = {place.x + wx, place.y + wy};
      move = {move.x + (s.weight * dx), move.y + (s.weight * dy)};
      xx += wx * s.x;
      xy += wx * s.y;
      yy += wy * s.y;
      move_x = {move_x.x + (wx * dx), move_x.y + (wy * dx)};
      move_y = {move_y.x + (wx * dy), move_y.y + (wy * dy)};
    }
    share = 1 / (sum + 1e-12F);
    support = sum * sum / (squares + 1e-24F);
    centre = {place.x * share, place.y * share};
    shift = {move.x * share, move.y * share};
    const Floats regulariser = (ridge * share * (xx + yy)) + min_variance;
    xx = (xx * share) - (centre.x * centre.x) + regulariser;
    xy = (xy * share) - (centre.x * centre.y);
    yy = (yy * share) - (centre.y * centre.y) + regulariser;
    spread = xx + yy;
    const Floats inverse = 1 / max((xx * yy) - (xy * xy), regulariser * regulariser);
    inverse_xx = yy * inverse;
    inverse_xy = -xy * inverse;
    inverse_yy = xx * inverse;
    x = slope(shift.x, move_x) + LinearForm{-centre.x, Floats{} + 1, Floats{}};
    y = slope(shift.y, move_y) + LinearForm{-centre.y, Floats{}, Floats{} + 1};
  }

  /// The linear regression of a centred value on the position, from the weighted sums of the value
  /// times x and y.
  [[nodiscard]] LinearForm slope(Floats mean, const Offset& sums) const {
    const Floats with_x = (sums.x * share) - (mean * centre.x);
    const Floats with_y = (sums.y * share) - (mean * centre.y);
    const Floats by_x = (inverse_xx * with_x) + (inverse_xy * with_y);
    const Floats by_y = (inverse_xy * with_x) + (inverse_yy * with_y);
    return {-(by_x * centre.x) - (by_y * centre.y), by_x, by_y};
  }

  [[nodiscard]] Offset target() const { return {centre.x + shift.x, centre.y + shift.y}; }

  void write(Rows<float> rows, Index first) const {
    rows.set(first, x + target().x);
    rows.set(first + 3, y + target().y);
  }
};

/// The homography and the fundamental matrix, from one Gram matrix.
///
/// With (a, b) where the affine map puts a point, and (p, q) where it is, its terms are 1, a, b,
/// pa, qb, pb + qa, and then the three small ones: p - a, q - b and pb - qa. Taking the affine map
/// out first is what lets single precision resolve a hundredth of a pixel.
class ProjectiveFit {
 public:
  template <class Steps>
  ProjectiveFit(const AffineFit& affine, Index size, const Steps& steps) : affine_(affine) {
    const Offset target = affine.target();
    for (Index i = 0; i < size; ++i) {
      const Correspondence s = steps(i);
      const Floats a = affine.x.at(s), b = affine.y.at(s), p = s.u - target.x, q = s.v - target.y;
      const Floats term[terms] = {Floats{} + 1, a,     b,
                                  p * a,        q * b, (p * b) + (q * a),
                                  p - a,        q - b, ((p - a) * b) - ((q - b) * a)};
      const Floats weight = s.weight * affine.share;
#pragma GCC unroll 9
      for (int row = 0; row < terms; ++row) {
        const Floats weighted = weight * term[row];
#pragma GCC unroll 9
        for (int column = row; column < terms; ++column) at(row, column) += weighted * term[column];
      }
    }
    const Floats spread = affine.spread;
    at(0, 0) += 1e-12F;
    for (int row = 1; row < 6; ++row)
      at(row, row) += ridge * (at(row, row) + (row < 3 ? spread : spread * spread));
    eliminate<0>();
  }

  void write_homography(Rows<float> rows, Index first) const {
    // The errors are t6 + g t3 + h (t5 + t8) / 2 and t7 + g (t5 - t8) / 2 + h t4.
    const Floats both = (at(5, 5) + at(8, 8)) / 4, cross = at(5, 8) / 2;
    const Floats gg = at(3, 3) + both - cross, hh = at(4, 4) + both + cross;
    const Floats gh = (at(3, 5) + at(3, 8) + at(4, 5) - at(4, 8)) / 2;
    const Floats to_g = at(3, 6) + ((at(5, 7) - at(7, 8)) / 2);
    const Floats to_h = at(4, 7) + ((at(5, 6) + at(6, 8)) / 2);
    const Floats inverse = 1 / max((gg * hh) - (gh * gh), abs(ridge * gg * hh) + 1e-36F);
    const Floats g = bounded(((gh * to_h) - (hh * to_g)) * inverse);
    const Floats h = bounded(((gh * to_g) - (gg * to_h)) * inverse);
    const Floats no{}, yes = no + 1;
    Floats for_x[terms] = {no, no, no, g, no, h / 2, yes, no, h / 2};
    Floats for_y[terms] = {no, no, no, no, h, g / 2, no, yes, -g / 2};
    substitute<3>(for_x);
    substitute<3>(for_y);
    const LinearForm divisor = combine(yes, g, h);
    const Offset target = affine_.target();
    rows.set(first, (target.x * divisor) + combine(-for_x[0], 1 - for_x[1], -for_x[2]));
    rows.set(first + 3, (target.y * divisor) + combine(-for_y[0], -for_y[1], 1 - for_y[2]));
    rows.set(first + 6, divisor);
  }

  /// It uses up the Gram matrix. The rank is left free.
  void write_fundamental(Rows<float> rows, Index first) {
    eliminate<3>();
    Floats f[terms] = {};
    find_epipole(f + 6);
    substitute<6>(f);
    const LinearForm for_u = combine(f[6], f[3], f[5] + f[8]),
                     for_v = combine(f[7], f[5] - f[8], f[4]);
    const Offset target = affine_.target();
    rows.set(first, for_u);
    rows.set(first + 3, for_v);
    rows.set(first + 6,
             combine(f[0], f[1] - f[6], f[2] - f[7]) + (-target.x * for_u) + (-target.y * for_v));
  }

 private:
  static constexpr int terms = 9;

  Floats& at(int row, int column) { return gram_[(column * (column + 1) / 2) + row]; }
  [[nodiscard]] Floats at(int row, int column) const {
    return gram_[(column * (column + 1) / 2) + row];
  }

  /// Far beyond any true coefficient. It also turns NaN into a number.
  static Floats bounded(Floats value) { return min(max(value, Floats{} - 1e3F), Floats{} + 1e3F); }

  [[nodiscard]] LinearForm combine(Floats one, Floats a, Floats b) const {
    return (a * affine_.x) + (b * affine_.y) + one;
  }

  /// Takes three terms out of all later ones. Their rows are left divided by their pivots.
  template <int First>
  void eliminate() {
#pragma GCC unroll 3
    for (int pivot = First; pivot < First + 3; ++pivot) {
      const Floats inverse = 1 / max(at(pivot, pivot), Floats{} + 1e-20F);
#pragma GCC unroll 8
      for (int row = pivot + 1; row < terms; ++row) {
        const Floats factor = at(pivot, row) * inverse;
#pragma GCC unroll 8
        for (int column = row; column < terms; ++column)
          at(row, column) -= factor * at(pivot, column);
        at(pivot, row) = factor;
      }
    }
  }

  /// The best first `Count` coefficients, given the others.
  template <int Count>
  void substitute(Floats* coefficients) const {
#pragma GCC unroll 6
    for (int row = Count - 1; row >= 0; --row) {
      Floats sum{};
#pragma GCC unroll 8
      for (int column = row + 1; column < terms; ++column)
        sum -= at(row, column) * coefficients[column];
      coefficients[row] = bounded(sum);
    }
  }

  /// The combination of the small terms with the least residual, by inverse iteration with the
  /// adjugate.
  void find_epipole(Floats* epipole) const {
    // Noise moves the last term by the distance from the centre.
    const Floats unit = 1 / sqrt(affine_.spread);
    const Floats last = at(8, 8) * unit * unit;
    const Floats scale = 1 / (abs(at(6, 6)) + abs(at(7, 7)) + abs(last) + 1e-20F);
    const Floats a = (at(6, 6) * scale) + ridge, b = (at(7, 7) * scale) + ridge;
    const Floats c = (last * scale) + ridge, ab = at(6, 7) * scale;
    const Floats ac = at(6, 8) * unit * scale, bc = at(7, 8) * unit * scale;
    const Floats xx = (b * c) - (bc * bc), yy = (a * c) - (ac * ac), zz = (a * b) - (ab * ab);
    const Floats xy = (ac * bc) - (ab * c), xz = (ab * bc) - (ac * b), yz = (ab * ac) - (a * bc);
    const Floats largest = max(xx, max(yy, zz)), no{}, yes = no + 1;
    Floats x = xx == largest ? yes : no, y = yy == largest ? yes - x : no, z = 1 - x - y;
    const Floats shrink = 1 / (abs(xx) + abs(yy) + abs(zz) + 1e-20F);
    for (int round = 0; round < 4; ++round) {
      const Floats next_x = (xx * x) + (xy * y) + (xz * z), next_y = (xy * x) + (yy * y) + (yz * z);
      z = ((xz * x) + (yz * y) + (zz * z)) * shrink;
      x = next_x * shrink;
      y = next_y * shrink;
    }
    epipole[0] = bounded(x);
    epipole[1] = bounded(y);
    epipole[2] = bounded(z * unit);
  }

  const AffineFit& affine_;
  Floats gram_[terms * (terms + 1) / 2] = {};
};

}  // namespace
}  // namespace trajkit::kernels
