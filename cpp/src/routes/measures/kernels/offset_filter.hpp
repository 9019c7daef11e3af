#pragma once

// Rules out offsets for many parts of one size at once, a part to each float lane.
//
// Fit a straight line to each half of the part, and of the window at offset s. E(s) is the squared
// distance between the fits plus that between the residuals, and the latter is at least the squared
// difference of their norms. Multiplied out, with AP added exactly, the bound is
//     constant(part) + base(s) + sum of coefficient[f](part) * feature[f](s),
// a small matrix product whose right side serves all the parts. On smooth routes it leaves little
// more than one offset. The product cancels, so it is taken about the route's centre, and every
// comparison allows for its rounding.

#include "routes/measures/kernels/bisect.hpp"

namespace trajkit::kernels {
namespace {

// With more offsets left than this, bisection visits fewer as a rule: it takes four or so.
constexpr int max_visited_in_turn = 6;
// Offsets that share each load of a coefficient. Eight sums hide the latency of a multiply-add.
constexpr Index offsets_at_once = 8;
// A float sum of up to `filter_rows` products of rounded factors is off by less than this share of
// the sum of their sizes.
constexpr double float_rounding = 32 * 0x1p-24;
// The same for all that is done in doubles, on up to `max_filtered_size` points.
constexpr double double_rounding = 2e-11;

template <int D, bool with_overhang>
class OffsetFilter {
  // The features: sums over each half of the window, their first moments, the residual's norm,
  // and for AP the sum over the head and the offset itself. The sum over the tail follows from the
  // other three.
  static constexpr int sums = 0;
  static constexpr int moments = 2 * D;
  static constexpr int residual = 4 * D;
  static constexpr int head = residual + 1;
  static constexpr int heads = head + D;
  static constexpr int features = with_overhang ? heads + 1 : head;
  static constexpr int base = features;
  static_assert(base < filter_rows);

 public:
  OffsetFilter(const Route& route, const Parts& parts, Objective objective,
               const Workspace& workspace)
      : route_(route),
        parts_(parts),
        objective_(objective),
        workspace_(workspace),
        offsets_(route.size - parts.size + 1),
        padded_((offsets_ + offsets_at_once - 1) / offsets_at_once * offsets_at_once),
        bounds_(workspace.floats),
        table_(workspace.floats + (padded_ * float_lanes)) {
    for (int d = 0; d < D; ++d) radius_squared_ += route.half_extent[d] * route.half_extent[d];
  }

  void run(double* least) {
    tabulate();
    for (Index first = 0; first < parts_.count; first += float_lanes) {
      const Index count = min(float_lanes, parts_.count - first);
      for (Index lane = 0; lane < float_lanes; lane += double_lanes) set_coefficients(first, lane);
      finish(first, count, bound_offsets(), least + first);
    }
    workspace_.spend(workspace_.checkpoint, parts_.count * route_.size);
  }

 private:
  /// The table is stored in blocks of `offsets_at_once` columns.
  [[nodiscard]] float* cell(int row, Index offset) const {
    const Index column = offset & (offsets_at_once - 1);
    return table_ + ((offset - column) * (features + 1)) + (row * offsets_at_once) + column;
  }

  void tabulate() {
    const Table prefix = route_.prefix;
    const Index m = parts_.size;
    double per_point[2];
    double per_moment[2];
    for (int h = 0; h < 2; ++h) {
      const auto size = static_cast<double>(halves_[h]);
      per_point[h] = 1 / size;
      per_moment[h] = 12 / (size * ((size * size) - 1));
    }
    // The residual is a difference of sums, and must not come out too small.
    const double residual_floor = 1e-7 * static_cast<double>(m) * radius_squared_;
    for (Index s = 0; s < padded_; s += double_lanes) {
      const Doubles offsets = count_from(s);
      const Doubles squares = load(prefix, 2 * D, s + m) - load(prefix, 2 * D, s);
      Doubles unexplained = squares;
      for (int h = 0; h < 2; ++h) {
        const Index begin = h * halves_[0];
        const Index end = begin + halves_[h];
        const Doubles middle = offsets + (0.5 * static_cast<double>(begin + end - 1));
        Doubles sum_squared{};
        Doubles moment_squared{};
        for (int d = 0; d < D; ++d) {
          const Doubles sum = load(prefix, d, s + end) - load(prefix, d, s + begin);
          const Doubles moment =
              load(prefix, D + d, s + end) - load(prefix, D + d, s + begin) - (middle * sum);
          store_as_floats(cell(sums + (h * D) + d, s), sum);
          store_as_floats(cell(moments + (h * D) + d, s), moment);
          sum_squared += sum * sum;
          moment_squared += moment * moment;
        }
        unexplained -= (per_point[h] * sum_squared) + (per_moment[h] * moment_squared);
      }
      store_as_floats(cell(residual, s), sqrt(max(unexplained, Doubles{}) + residual_floor));
      store_as_floats(cell(base, s), (1 - objective_.weight) * squares);
      if constexpr (with_overhang) {
        for (int d = 0; d < D; ++d) store_as_floats(cell(head + d, s), load(prefix, d, s));
        store_as_floats(cell(heads, s), offsets);
      }
    }
    for (Index s = offsets_; s < padded_; ++s) *cell(base, s) = __builtin_inff();
  }

  /// Fills in the coefficients and the shift for a vector of doubles' worth of parts.
  void set_coefficients(Index first_part, Index lane) {
    const auto summary_row = [&](int row) {
      return load(parts_.summaries, row, first_part + lane);
    };
    const double weight = objective_.weight;
    const auto m = static_cast<double>(parts_.size);
    const auto n = static_cast<double>(route_.size);
    // The sum of the sizes of all terms that are added up as floats.
    Doubles terms = Doubles{} + (abs(1 - weight) * m * radius_squared_);
    const auto set = [&](int feature, Doubles coefficient, double largest_feature) {
      store_as_floats(coefficients_[feature] + lane, coefficient);
      terms += abs(coefficient) * largest_feature;
    };
    const Doubles scatter = summary_row(summary::scatter);
    Doubles constant = scatter;
    Doubles first_squared{};
    Doubles last_squared{};
    for (int d = 0; d < D; ++d) {
      const double extent = route_.half_extent[d];
      const Doubles first = summary_row(summary::first + d) - route_.centre[d];
      const Doubles span = summary_row(summary::last + d);
      const Doubles last = first + span;
      first_squared += first * first;
      last_squared += last * last;
      for (int h = 0; h < 2; ++h) {
        const auto size = static_cast<double>(halves_[h]);
        Doubles mean = first + summary_row(summary::means + (3 * h) + d);
        constant += size * mean * mean;
        if constexpr (with_overhang) mean -= weight * last;
        set(sums + (h * D) + d, -2 * mean, size * extent);
        set(moments + (h * D) + d, -2 * summary_row(summary::slopes + (3 * h) + d),
            0.25 * size * size * extent);
      }
      if constexpr (with_overhang) {
        set(head + d, 2 * weight * span, (n - m) * extent);
        constant -= 2 * weight * load<double>(route_.prefix, d, route_.size) * last;
      }
    }
    set(residual, -2 * summary_row(summary::residual), __builtin_sqrt(m * radius_squared_));
    const Doubles scale =
        (m + (weight * n)) * (radius_squared_ + first_squared + last_squared + scatter) + constant;
    if constexpr (with_overhang) {
      set(heads, weight * (first_squared - last_squared), n - m);
      constant +=
          weight * (((n - m) * last_squared) + load<double>(route_.prefix, 2 * D, route_.size));
    }
    const Doubles shift = (float_rounding * terms) + (double_rounding * scale) - constant;
    store(shifts_ + lane, shift);
    // Outside this range a float could overflow or lose its small terms.
    store(trusted_ + lane, (scale > 1e-20) & (scale < 1e25));
  }

  /// Stores the bound for every offset, and returns the offset of the lowest in each lane.
  Ints bound_offsets() {
    Floats lowest = Floats{} + __builtin_inff();
    Ints where{};
    Ints offset{};
    for (Index s = 0; s < padded_; s += offsets_at_once) {
      const float* block = cell(0, s);
      Floats bounds[offsets_at_once];
      for (Index i = 0; i < offsets_at_once; ++i) {
        bounds[i] = block[(base * offsets_at_once) + i] - Floats{};
      }
#pragma GCC unroll 1
      for (int f = 0; f < features; ++f) {
        const auto coefficient = load<Floats>(coefficients_[f]);
        for (Index i = 0; i < offsets_at_once; ++i) {
          bounds[i] += coefficient * block[(f * offsets_at_once) + i];
        }
      }
      for (Index i = 0; i < offsets_at_once; ++i, offset += 1) {
        store(bounds_ + ((s + i) * float_lanes), bounds[i]);
        where = bounds[i] < lowest ? offset : where;
        lowest = min(bounds[i], lowest);
      }
    }
    return min(where, Ints{} + static_cast<int>(offsets_ - 1));
  }

  /// Visits the most promising offset of each part, and then those that its cost leaves open.
  void finish(Index first_part, Index count, Ints guesses, double* least) {
    const auto minimum_of = [&](Index lane, double cost) {
      return Minimum<D>{&route_, parts_.points[first_part + lane], parts_.size, objective_, cost};
    };
    float limits[float_lanes] = {};
    for (Index lane = 0; lane < count; ++lane) {
      auto minimum = minimum_of(lane, infinity);
      minimum.visit(guesses[lane]);
      least[lane] = minimum.least;
      limits[lane] = static_cast<float>(minimum.limit() + shifts_[lane]);
    }

    const auto limit = load<Floats>(limits);
    Ints open{};
    Ints before{};
    Ints last{};
    Ints offset{};
    for (Index s = 0; s < offsets_; ++s, offset += 1) {
      const Ints is_open = load<Floats>(bounds_ + (s * float_lanes)) <= limit;
      open -= is_open;
      before -= open == 0;
      last = max(last, is_open & offset);
    }

    for (Index lane = 0; lane < count; ++lane) {
      if (open[lane] <= 1 && trusted_[lane] != 0) continue;
      auto minimum = minimum_of(lane, least[lane]);
      if (trusted_[lane] == 0) {
        bisect(minimum, parts_, first_part + lane, 0, offsets_ - 1, workspace_);
      } else if (open[lane] > max_visited_in_turn) {
        bisect(minimum, parts_, first_part + lane, before[lane], last[lane], workspace_);
      } else {
        for (Index s = before[lane]; s <= last[lane]; ++s) {
          const double bound = bounds_[(s * float_lanes) + lane];
          if (s != guesses[lane] && bound <= minimum.limit() + shifts_[lane]) minimum.visit(s);
        }
      }
      least[lane] = minimum.least;
    }
  }

  const Route& route_;
  const Parts& parts_;
  Objective objective_;
  const Workspace& workspace_;
  Index offsets_;
  Index padded_;
  float* bounds_;
  float* table_;
  Index halves_[2] = {parts_.size / 2, parts_.size - (parts_.size / 2)};
  double radius_squared_ = 0;

  // For the parts now in the lanes. An offset is open if its bound <= the cost limit + the shift.
  alignas(vector_bytes) float coefficients_[features][float_lanes];
  double shifts_[float_lanes];
  std::int64_t trusted_[float_lanes];
};

}  // namespace
}  // namespace trajkit::kernels
