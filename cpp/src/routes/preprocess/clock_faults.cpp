// Sorting by time is right for nearly all files, so each constant errs towards it. They were set on
// made logs with planted faults, and with rows that are merely late.

#include "routes/preprocess/clock_faults.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "routes/preprocess/log.hpp"

namespace trajkit {
namespace {

constexpr Index min_fixes = 4;
// The path is continuous at a step of up to this many times the usual one, or both beside it.
constexpr double continuous_step_ratio = 4;
// A correction must shorten the path by this many usual steps.
constexpr double min_gain_steps = 0.5;
// And it must leave at most this share of the rows out of order.
constexpr double late_share = 0.02;
// With its period added, a wrap takes up to this many usual intervals, or this share of the period.
constexpr double wrap_intervals = 3;
constexpr double wrap_share = 0.05;
// A placeholder is the least or greatest time, and this many usual intervals from those around it.
constexpr double placeholder_intervals = 10;
// Times contradict rows if they lengthen the path by this many usual steps, and by this share.
constexpr double contradicting_steps = 3;
constexpr double contradicting_share = 0.1;
// Moving a block of rows to its place breaks the sequence of rows at up to three places.
constexpr Index breaks_per_block = 3;
// Two objects that are mixed by their times go back at this share of those breaks, or more.
constexpr double return_share = 0.4;
// A copy of a row is looked for among this many of its time.
constexpr Index max_ties = 64;
// The order of ties shows between this many runs, and in links that differ by this share of them.
constexpr Index min_tied_runs = 3;
constexpr double min_tie_gain = 0.5;

bool is_earlier(const TimedRow& a, const TimedRow& b) { return a.time < b.time; }

/// Rough distances between the rows of one trajectory. Only their ratios matter.
class Distance {
 public:
  Distance(const ClockCheck& check, Index any_row)
      : check_(check),
        width_(check.degrees ? earth::longitude_scale(check.points(any_row, 1)) : 1) {}

  double operator()(const TimedRow& a, const TimedRow& b) const {
    double east = std::abs(check_.points(a.row, 0) - check_.points(b.row, 0));
    if (check_.degrees && east > 180) east = std::abs(east - 360);
    const double north = check_.points(a.row, 1) - check_.points(b.row, 1);
    return std::sqrt((east * east * width_ * width_) + (north * north));
  }

  [[nodiscard]] double along(const TimedRows& rows) const {
    double length = 0;
    for (std::size_t k = 1; k < rows.size(); ++k) length += (*this)(rows[k - 1], rows[k]);
    return length;
  }

 private:
  const ClockCheck& check_;
  double width_;
};

/// The rows of a trajectory as they stand in the table. Step k leads to row k from the one before.
class RowOrder {
 public:
  RowOrder(const TimedRows& rows, const ClockCheck& check)
      : rows_(rows),
        check_(check),
        size_(static_cast<Index>(rows.size())),
        distance_(check, rows[0].row),
        step_(usual(size_ - 1, [&](Index k) { return length(k + 1); })),
        interval_(usual(size_ - 1, [&](Index k) { return time(k + 1) - time(k); })) {}

  /// With each fault corrected that the path runs through continuously, or empty if there is none.
  [[nodiscard]] TimedRows corrected(const TimedRows& sorted) const {
    TimedRows rows;
    // Only the least and the greatest can be far from all others.
    const auto apart = [&](const auto& first, const auto& last) {
      const auto next =
          std::find_if(first, last, [&](const auto& fix) { return fix.time != first->time; });
      const bool is_far =
          next != last && std::abs(next->time - first->time) >= placeholder_intervals * interval_;
      return is_far ? first->time : std::numeric_limits<double>::quiet_NaN();
    };
    const double low = apart(sorted.begin(), sorted.end());
    const double high = apart(sorted.rbegin(), sorted.rend());
    const auto blank = [&](Index begin, Index end, Index beside) {
      for (Index k = begin; k < end; ++k) {
        rows[k] = {rows[beside].time, rows[k].row, std::numeric_limits<double>::quiet_NaN()};
      }
    };
    double shift = 0;
    for (Index k = 1; k < size_; ++k) {
      // After a pause that is longer than the shift, the stated times are in order again.
      if (time(k) - time(k - 1) > shift) shift = 0;
      if (shift == 0 && time(k) >= time(k - 1)) continue;
      const bool goes_back = time(k) < time(k - 1) && !is_copy(k, sorted);
      const std::optional<double> period = goes_back ? period_of(k) : std::nullopt;
      if (rows.empty()) rows = rows_;
      shift += period.value_or(0);
      if (shift > 0) rows[k] = {time(k) + shift, rows_[k].row, shift};
      if (!goes_back || period || !is_continuous(k, 0)) continue;
      const Index begin = run_edge(k - 1, -1);
      const Index end = run_edge(k, 1) + 1;
      if ((end == size_ || time(end) >= time(k - 1)) && time(k) == low) {
        blank(k, end, k - 1);
        k = end - 1;
      } else if ((begin == 0 || time(begin - 1) <= time(k)) && time(k - 1) == high) {
        blank(begin, k, k);
      }
    }
    return rows;
  }

  /// A round trip is as long wherever it is cut, so only the period shows a wrap in one.
  [[nodiscard]] bool is_better(const TimedRows& corrected, const TimedRows& sorted) const {
    const auto last_before_wrap = std::adjacent_find(
        rows_.begin(), rows_.end(), [](const auto& a, const auto& b) { return b.time < a.time; });
    const bool wraps_whole = last_before_wrap->time == sorted.back().time &&
                             (last_before_wrap + 1)->time == sorted.front().time &&
                             corrected.back().correction > 0;
    return wraps_whole ||
           distance_.along(corrected) < distance_.along(sorted) - (min_gain_steps * step_);
  }

  /// Rows that are sorted by something else are shorter too. But then the times make no zigzag,
  /// and the rows do not run on where the times go back.
  [[nodiscard]] bool contradicts(const TimedRows& sorted) const {
    const double own = distance_.along(rows_);
    const double least =
        std::max({contradicting_steps * step_, contradicting_share * own, check_.least_detour});
    if (distance_.along(sorted) - own <= least) return false;
    const auto is_before = [&](const TimedRow& a, const TimedRow& b) {
      return (rows_[0].row < rows_[1].row) == (a.row < b.row) && a.row != b.row;
    };
    Index descents = 0;
    Index continuous = 0;
    Index breaks = 0;
    Index returns = 0;
    for (Index k = 1; k < size_; ++k) {
      descents += time(k) < time(k - 1) ? 1 : 0;
      continuous += time(k) < time(k - 1) && is_continuous(k, 0) ? 1 : 0;
      const auto next = std::upper_bound(rows_.begin(), rows_.end(), sorted[k - 1], is_before);
      if (next != rows_.end() && next->row == sorted[k].row) continue;
      ++breaks;
      const double leap = distance_(sorted[k - 1], sorted[k]);
      const double back = distance_(sorted[k - 1], sorted[std::min(k + 1, size_ - 1)]);
      returns += leap > std::max({back, step_, check_.least_detour / 4}) ? 1 : 0;
    }
    const bool interleave = breaks > breaks_per_block * descents;
    return interleave ? static_cast<double>(returns) >= return_share * static_cast<double>(breaks)
                      : continuous == descents;
  }

 private:
  [[nodiscard]] double time(Index k) const { return rows_[k].time; }

  /// 0 beyond the ends.
  [[nodiscard]] double length(Index k) const {
    return k < 1 || k >= size_ ? 0 : distance_(rows_[k - 1], rows_[k]);
  }

  /// `duration` is that of the step, if it is known.
  [[nodiscard]] bool is_continuous(Index k, double duration) const {
    const double usual_length = std::max(step_, std::min(length(k - 1), length(k + 1)));
    return length(k) <= continuous_step_ratio * usual_length * std::max(duration / interval_, 1.0);
  }

  /// As where exports overlap.
  [[nodiscard]] bool is_copy(Index k, const TimedRows& sorted) const {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), rows_[k], is_earlier);
    return std::any_of(first, first + std::min<Index>(last - first, max_ties),
                       [&](const TimedRow& other) {
                         return other.row != rows_[k].row && distance_(other, rows_[k]) == 0;
                       });
  }

  /// None for a single late row, after which the times go on as before.
  [[nodiscard]] std::optional<double> period_of(Index k) const {
    if (k + 1 < size_ && time(k + 1) > time(k - 1)) return std::nullopt;
    for (const Wrap& wrap : check_.wraps) {
      const double start = std::floor(time(k) / wrap.cycle) * wrap.cycle;
      const double rest = time(k) + wrap.period - time(k - 1);
      const double most = std::max(wrap_intervals * interval_, wrap_share * wrap.period);
      if (time(k) >= start + wrap.earliest && time(k) <= start + wrap.latest &&
          time(k - 1) < start + wrap.cycle && rest > 0 && rest <= std::min(most, wrap.period / 2) &&
          is_continuous(k, rest)) {
        return wrap.period;
      }
    }
    return std::nullopt;
  }

  /// The last row in that direction that has the time of row k.
  [[nodiscard]] Index run_edge(Index k, Index direction) const {
    while (k + direction >= 0 && k + direction < size_ && time(k + direction) == time(k)) {
      k += direction;
    }
    return k;
  }

  const TimedRows& rows_;
  const ClockCheck& check_;
  Index size_;
  Distance distance_;
  double step_;
  double interval_;
};

}  // namespace

void sort_by_time(TimedRows& rows) {
  const Index way = rows.size() > 1 && rows[1].row < rows[0].row ? -1 : 1;
  std::sort(rows.begin(), rows.end(), [way](const TimedRow& a, const TimedRow& b) {
    return a.time < b.time || (a.time == b.time && way * a.row < way * b.row);
  });
}

bool sort_and_correct(TimedRows& rows, const ClockCheck& check) {
  TimedRows sorted = rows;
  sort_by_time(sorted);
  bool agrees = true;
  if (static_cast<Index>(rows.size()) >= min_fixes && check.points.rows() > 0) {
    const RowOrder order(rows, check);
    TimedRows corrected = order.corrected(sorted);
    const auto descents = [](const TimedRows& own) {
      return std::transform_reduce(own.begin() + 1, own.end(), own.begin(), 0.0, std::plus(),
                                   is_earlier);
    };
    // A clock at fault explains the disorder, but for a few rows that are late.
    const bool explains = !corrected.empty() && descents(corrected) < descents(rows) &&
                          descents(corrected) <= late_share * static_cast<double>(rows.size());
    if (explains) sort_by_time(corrected);
    if (explains && order.is_better(corrected, sorted)) sorted = std::move(corrected);
    agrees = !order.contradicts(sorted);
  }
  rows = std::move(sorted);
  return agrees;
}

TieOrder tie_order(const TimedRows& rows, const ClockCheck& check) {
  if (rows.empty() || check.points.rows() == 0) return TieOrder::unknown;
  const Distance distance(check, rows[0].row);
  double within = 0;
  double gain = 0;
  Index tied_runs = 0;
  for (std::size_t before = 0, begin = 0, end = 0; begin < rows.size(); begin = end) {
    const double length_before = within;
    for (++end; end < rows.size() && rows[end].time == rows[begin].time; ++end) {
      within += distance(rows[end - 1], rows[end]);
    }
    tied_runs += within > length_before ? 1 : 0;
    if (begin > 0 && end - before > 2) {
      gain += distance(rows[begin - 1], rows[begin]) - distance(rows[before], rows[end - 1]);
    }
    before = begin;
  }
  if (tied_runs < min_tied_runs || std::abs(gain) < min_tie_gain * within) {
    return TieOrder::unknown;
  }
  return gain > 0 ? TieOrder::reversed : TieOrder::as_is;
}

}  // namespace trajkit
