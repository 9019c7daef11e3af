#include "trajkit/order_fixes.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <mutex>
#include <numeric>

#include "core/parallel_for.hpp"
#include "core/text.hpp"
#include "routes/preprocess/clock_faults.hpp"
namespace trajkit {
namespace {

// In rough nanoseconds.
constexpr Index work_per_row = 20;
// If over this share of steps go against the rest, the order of the rows means nothing.
constexpr double shuffled_share = 0.25;

FixOrder by_owner(const OwnersView& owners, Index size, Checkpoint& checkpoint) {
  FixOrder order{{}, Indices::Zero(size + 1), {}, {}};
  for (const std::int32_t owner : owners) {
    require(owner >= -1 && owner < size, "an owner is out of range");
    if (owner >= 0) ++order.offsets[owner + 1];
  }
  std::partial_sum(order.offsets.begin(), order.offsets.end(), order.offsets.begin());
  order.rows.resize(order.offsets[size]);
  Indices next = order.offsets;
  for (Index row = 0; row < owners.size(); ++row) {
    if (owners[row] >= 0) order.rows[next[owners[row]]++] = row;
    checkpoint.spend(4);
  }
  return order;
}

/// How the time changes from each row that has one to the next.
struct Trend {
  Index rising = 0;
  Index falling = 0;
  Index level = 0;

  [[nodiscard]] Index against() const { return std::min(rising, falling); }
  [[nodiscard]] bool is_shuffled() const {
    return against() > 1 &&
           static_cast<double>(against()) > shuffled_share * static_cast<double>(rising + falling);
  }
};

/// Sorts the rows of each trajectory in place. Where its own rows leave a doubt, the others decide.
class TimeSorter {
 public:
  TimeSorter(FixOrder& order, const VectorView& times, const ClockCheck& check,
             const Execution& execution)
      : order_(order),
        times_(times),
        check_(check),
        execution_(execution),
        counts_(order.offsets.tail(order.offsets.size() - 1) -
                order.offsets.head(order.offsets.size() - 1)),
        trends_(counts_.size()),
        ties_(counts_.size(), TieOrder::unknown) {}

  /// Returns how many rows of each trajectory have a place.
  Indices run() {
    each_trajectory([&](Index i) { trends_[i] = trend_of(i); });
    Trend all;
    for (const Trend& own : trends_) {
      newest_first_votes_ += own.falling - own.rising;
      all.rising += std::max(own.rising, own.falling);
      all.falling += own.against();
    }
    shuffled_ = all.is_shuffled();
    each_trajectory([&](Index i) { sort(i); });
    std::sort(order_.contradicted.begin(), order_.contradicted.end());
    const auto count = [&](TieOrder way) { return std::count(ties_.begin(), ties_.end(), way); };
    const bool mostly_reversed = count(TieOrder::reversed) > count(TieOrder::as_is);
    each_trajectory([&](Index i) {
      if (ties_[i] == TieOrder::reversed || (ties_[i] == TieOrder::unknown && mostly_reversed)) {
        reverse_ties(i);
      }
    });
    return counts_;
  }

 private:
  void each_trajectory(const std::function<void(Index)>& body) {
    const auto work =
        static_cast<double>(work_per_row * times_.size()) / static_cast<double>(counts_.size());
    parallel_each("sorting", counts_.size(), work, execution_, [&](Index i, auto& checkpoint) {
      body(i);
      checkpoint.spend(work_per_row * counts_[i]);
    });
  }

  [[nodiscard]] Index* begin(Index i) const { return order_.rows.data() + order_.offsets[i]; }
  [[nodiscard]] Index* end(Index i) const { return begin(i) + counts_[i]; }

  [[nodiscard]] Trend trend_of(Index i) const {
    Trend trend;
    double last = std::numeric_limits<double>::quiet_NaN();
    for (const Index* row = begin(i); row < end(i); ++row) {
      const double time = times_[*row];
      trend.rising += time > last ? 1 : 0;
      trend.falling += time < last ? 1 : 0;
      trend.level += time == last ? 1 : 0;
      if (!std::isnan(time)) last = time;
    }
    return trend;
  }

  [[nodiscard]] TimedRows timed_rows(Index i) const {
    TimedRows rows;
    rows.reserve(counts_[i]);
    for (const Index* row = begin(i); row < end(i); ++row) {
      if (!std::isnan(times_[*row])) rows.push_back({times_[*row], *row});
    }
    return rows;
  }

  [[nodiscard]] bool is_newest_first(const Trend& trend) const {
    if (trend.rising != trend.falling) return trend.falling > trend.rising && !trend.is_shuffled();
    return trend.rising + trend.level > 0 && newest_first_votes_ > 0 && !shuffled_;
  }

  void sort(Index i) {
    const Trend& trend = trends_[i];
    if (is_newest_first(trend)) std::reverse(begin(i), end(i));
    if (trend.against() == 0 && trend.level == 0) return;
    TimedRows rows = timed_rows(i);
    if (trend.against() > 0) {
      if (shuffled_ || trend.is_shuffled()) {
        sort_by_time(rows);
      } else {
        note(i, sort_and_correct(rows, check_), rows);
      }
      counts_[i] = static_cast<Index>(rows.size());
      std::transform(rows.begin(), rows.end(), begin(i), [](const auto& fix) { return fix.row; });
    }
    ties_[i] = tie_order(rows, check_);
  }

  void note(Index i, bool agrees, const TimedRows& rows) {
    const std::scoped_lock lock(mutex_);
    if (!agrees) order_.contradicted.push_back(i);
    for (const TimedRow& fix : rows) {
      if (fix.correction == 0) continue;
      if (order_.corrections.size() == 0) order_.corrections.setZero(times_.size());
      order_.corrections[fix.row] = fix.correction;
    }
  }

  void reverse_ties(Index i) {
    for (Index* first = begin(i); first < end(i);) {
      Index* last =
          std::find_if(first + 1, end(i), [&](Index row) { return times_[row] != times_[*first]; });
      std::reverse(first, last);
      first = last;
    }
  }

  FixOrder& order_;
  const VectorView& times_;
  const ClockCheck& check_;
  const Execution& execution_;
  Indices counts_;
  std::vector<Trend> trends_;
  std::vector<TieOrder> ties_;
  Index newest_first_votes_ = 0;
  bool shuffled_ = false;
  std::mutex mutex_;
};

void compact(FixOrder& order, const Indices& counts) {
  Index* rows = order.rows.data();
  Index end = 0;
  for (Index i = 0; i < counts.size(); ++i) {
    if (order.offsets[i] != end) std::copy_n(rows + order.offsets[i], counts[i], rows + end);
    order.offsets[i] = end;
    end += counts[i];
  }
  order.offsets[counts.size()] = end;
  order.rows.conservativeResize(end);
}

}  // namespace

FixOrder order_fixes(const OwnersView& owners, Index size, const VectorView& times,
                     const ClockCheck& check, const Execution& execution) {
  require(size >= 0 && (times.size() == 0 || times.size() == owners.size()),
          "there must be a time for each owner, or none");
  require(check.points.rows() == 0 ||
              (check.points.rows() == owners.size() && check.points.cols() >= 2),
          "there must be a point of two coordinates for each owner, or none");
  FixOrder order;
  run_serially("sorting", execution,
               [&](Checkpoint& checkpoint) { order = by_owner(owners, size, checkpoint); });
  if (times.size() == 0 || size == 0) return order;
  compact(order, TimeSorter(order, times, check, execution).run());
  return order;
}

}  // namespace trajkit
