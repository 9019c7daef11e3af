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
//
// Along a long route the bound is first taken at the ends of each block of offsets. The cost bends
// only so fast (see bisect.hpp), which rules most blocks out.

#include "routes/measures/kernels/bisect.hpp"
#include "routes/measures/kernels/offset_table.hpp"

namespace trajkit::kernels {
namespace {

// With more offsets left than this, bisection visits fewer as a rule: it takes four or so.
constexpr int max_visited_in_turn = 6;
// Of fewer blocks, some lane needs nearly every one.
constexpr Index min_screened_blocks = 6;
// A float sum of up to `filter_rows` products of rounded factors is off by less than this share of
// the sum of their sizes.
constexpr double float_rounding = 32 * 0x1p-24;
// The same for all that is done in doubles, on up to `max_filtered_size` points.
constexpr double double_rounding = 2e-11;

template <int D, bool with_overhang>
class OffsetFilter {
  using Features = OffsetTable<D, with_overhang>;

 public:
  OffsetFilter(const Route& route, const Parts& parts, Objective objective,
               const Workspace& workspace)
      : route_(route),
        parts_(parts),
        objective_(objective),
        workspace_(workspace),
        offsets_(route.size - parts.size + 1),
        bounds_(workspace.floats),
        table_(offsets_, workspace.floats + ((offsets_ + offsets_at_once) * float_lanes)),
        is_screened_(table_.blocks() >= min_screened_blocks) {
    for (int d = 0; d < D; ++d) radius_squared_ += route.half_extent[d] * route.half_extent[d];
  }

  void run(double* least) {
    table_.tabulate(route_.prefix, halves_, objective_.weight, radius_squared_);
    if (is_screened_) {
      table_.tabulate_block_ends();
    } else {
      for (Index j = 0; j < table_.blocks(); ++j) open_blocks_[open_count_++] = j;
    }
    for (Index first = 0; first < parts_.count; first += float_lanes) {
      const Index count = min(float_lanes, parts_.count - first);
      for (Index lane = 0; lane < float_lanes; lane += double_lanes) set_coefficients(first, lane);
      if (is_screened_) screen_blocks(count);
      finish(first, count, bound_offsets(), least + first);
    }
    workspace_.spend(workspace_.checkpoint, parts_.count * route_.size);
  }

 private:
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
        set(Features::sums + (h * D) + d, -2 * mean, size * extent);
        set(Features::moments + (h * D) + d, -2 * summary_row(summary::slopes + (3 * h) + d),
            0.25 * size * size * extent);
      }
      if constexpr (with_overhang) {
        set(Features::head + d, 2 * weight * span, (n - m) * extent);
        constant -= 2 * weight * load<double>(route_.prefix, d, route_.size) * last;
      }
    }
    set(Features::residual, -2 * summary_row(summary::residual),
        __builtin_sqrt(m * radius_squared_));
    const Doubles scale =
        (m + (weight * n)) * (radius_squared_ + first_squared + last_squared + scatter) + constant;
    if constexpr (with_overhang) {
      set(Features::heads, weight * (first_squared - last_squared), n - m);
      constant +=
          weight * (((n - m) * last_squared) + load<double>(route_.prefix, 2 * D, route_.size));
    }
    const Doubles shift = (float_rounding * terms) + (double_rounding * scale) - constant;
    store(shifts_ + lane, shift);
    if (is_screened_) {
      // Half the second difference of the cost. That of AP is at most 2 r times the gaps at the
      // ends.
      const double step = __builtin_sqrt(route_.longest_squared);
      const Doubles gaps = sqrt(4 * (first_squared + last_squared + (2 * radius_squared_)));
      const Doubles bend = step * ((summary_row(summary::segment_norm) * __builtin_sqrt(m)) +
                                   (abs(1 - weight) * gaps));
      // A block's dip below its chord, that of E between two offsets, and the rounding.
      store_as_floats(margins_ + lane, (0.25 * offsets_at_once * offsets_at_once * bend) +
                                           (0.25 * m * step * step) + (4 * (shift + constant)));
    }
    // Outside this range a float could overflow or lose its small terms.
    store(trusted_ + lane, (scale > 1e-20) & (scale < 1e25));
  }

  /// Lists the blocks that may hold the least cost of one of the parts. With the sign of its term
  /// for the residuals turned, the bound is an upper one.
  void screen_blocks(Index count) {
    const Index blocks = table_.blocks();
    const Floats spread = -2 * load<Floats>(coefficients_[Features::residual]);
    Floats ceiling = Floats{} + __builtin_inff();
    for (Index j = 0; j <= blocks; j += offsets_at_once) {
      const Index column = (blocks * offsets_at_once) + j;
      const float* residuals = table_.cell(Features::residual, column);
      table_.bound_block(column, coefficients_, [&](Index i, Floats bound) {
        store(bounds_ + ((j + i) * float_lanes), bound);
        ceiling = min(ceiling, bound + (spread * residuals[i]));
      });
    }
    ceiling += load<Floats>(margins_);
    open_count_ = 0;
    for (Index j = 0; j < blocks; ++j) {
      const float* ends = bounds_ + (j * float_lanes);
      const Ints is_open = min(load<Floats>(ends), load<Floats>(ends + float_lanes)) <= ceiling;
      open_blocks_[open_count_] = j;
      open_count_ += (lane_bits(is_open) & ((1U << count) - 1)) != 0;
    }
  }

  /// Stores the bound for every offset of the open blocks, and returns the offset of the lowest in
  /// each lane.
  Ints bound_offsets() {
    Floats lowest = Floats{} + __builtin_inff();
    Ints where{};
    for (Index b = 0; b < open_count_; ++b) {
      const Index first = open_blocks_[b] * offsets_at_once;
      Ints offset = Ints{} + static_cast<int>(first);
      float* to = bounds_ + (b * offsets_at_once * float_lanes);
      table_.bound_block(first, coefficients_, [&](Index i, Floats bound) {
        store(to + (i * float_lanes), bound);
        where = bound < lowest ? offset : where;
        lowest = min(bound, lowest);
        offset += 1;
      });
    }
    return min(where, Ints{} + static_cast<int>(offsets_ - 1));
  }

  /// Of an entry in `bounds_`.
  [[nodiscard]] Index offset_at(Index place) const {
    return (open_blocks_[place / offsets_at_once] * offsets_at_once) + (place % offsets_at_once);
  }

  /// Visits the most promising offset of each part, and then those that its cost leaves open.
  void finish(Index first_part, Index count, Ints guesses, double* least) {
    const auto minimum_of = [&](Index lane, double cost) {
      return Minimum<D>{&route_, parts_.points[first_part + lane], parts_.size, objective_, cost};
    };
    for (Index lane = 0; lane < count; ++lane) {
      auto minimum = minimum_of(lane, infinity);
      minimum.visit(guesses[lane]);
      least[lane] = minimum.least;
    }
    float limits[float_lanes];
    const double headroom = minimum_of(0, 0).limit();
    unsigned trusted = 0;
    for (Index lane = 0; lane < float_lanes; lane += double_lanes) {
      store_as_floats(limits + lane, load(least + lane) + headroom + load(shifts_ + lane));
      trusted |= lane_bits(load<Flags>(trusted_ + lane)) << lane;
    }

    const auto limit = load<Floats>(limits);
    Ints open{};
    Ints before{};
    Ints last{};
    Ints place{};
    for (Index i = 0; i < open_count_ * offsets_at_once; ++i, place += 1) {
      const Ints is_open = load<Floats>(bounds_ + (i * float_lanes)) <= limit;
      open -= is_open;
      before -= open == 0;
      last = max(last, is_open & place);
    }

    const unsigned used = (1U << count) - 1;
    for (unsigned left = used & (lane_bits(open > 1) | ~trusted); left != 0; left &= left - 1) {
      const int lane = __builtin_ctz(left);
      auto minimum = minimum_of(lane, least[lane]);
      if (trusted_[lane] == 0) {
        bisect(minimum, parts_, first_part + lane, 0, offsets_ - 1, workspace_);
      } else if (open[lane] > max_visited_in_turn) {
        bisect(minimum, parts_, first_part + lane, offset_at(before[lane]), offset_at(last[lane]),
               workspace_);
      } else {
        for (Index i = before[lane]; i <= last[lane]; ++i) {
          const Index s = offset_at(i);
          const double bound = bounds_[(i * float_lanes) + lane];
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
  float* bounds_;
  Features table_;
  bool is_screened_;
  Index halves_[2] = {parts_.size / 2, parts_.size - (parts_.size / 2)};
  double radius_squared_ = 0;

  // For the parts now in the lanes. An offset is open if its bound <= the cost limit + the shift.
  alignas(vector_bytes) float coefficients_[Features::features][float_lanes];
  double shifts_[float_lanes];
  float margins_[float_lanes];  ///< the same for a block, from its ends
  std::int64_t trusted_[float_lanes];
  /// The blocks whose bounds are in `bounds_`.
  Index open_blocks_[max_filtered_size / offsets_at_once];
  Index open_count_ = 0;
};

}  // namespace
}  // namespace trajkit::kernels
