#include "routes/legs/logs.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "routes/geometry/checks.hpp"
#include "routes/geometry/order.hpp"
#include "trajkit/split.hpp"

namespace trajkit::legs {
namespace {

// A thread converts this many fixes at a time, so that they are still in its cache when copied.
constexpr Index conversion_run = 2048;

/// Returns whether the times rise at all. If they do not, they become 0, 1, 2 and so on.
bool spread_times(std::vector<double>& times) {
  const auto is_known = [](double time) { return std::isfinite(time); };
  const Index first = std::find_if(times.begin(), times.end(), is_known) - times.begin();
  Index known = first;
  for (Index k = first + 1; k < size_of(times); ++k) {
    if (!is_known(times[k]) || times[k] == times[known]) continue;
    for (Index between = known + 1; between < k; ++between) {
      const double share = static_cast<double>(between - known) / static_cast<double>(k - known);
      times[between] = times[known] + (share * (times[k] - times[known]));
    }
    known = k;
  }
  if (known == first) {
    std::iota(times.begin(), times.end(), 0.0);
    return false;
  }
  std::fill(times.begin(), times.begin() + first, times[first]);
  std::fill(times.begin() + known, times.end(), times[known]);
  return true;
}

}  // namespace

Logs::Logs(const Trajectories& set, std::optional<double> second, const Execution& execution)
    : set_(set), order_(numbers_below(set.size())) {
  check_time_order(set, execution);
  Cleaning cleaning;
  cleaning.split_gaps = false;
  cleaning.second = second ? second : second_of(set.times());
  fates_ = clean(set, cleaning, execution);
  run_serially("ordering logs", execution, [&](Checkpoint& checkpoint) {
    std::sort(order_.begin(), order_.end(), [&](Index a, Index b) {
      checkpoint.spend(20);
      if (precedes(set[a], set[b])) return true;
      if (precedes(set[b], set[a]) || !set.has_times()) return false;
      const auto times = [&](Index i) { return set.times().data() + set.offsets()[i]; };
      return std::memcmp(times(a), times(b), set.count(a) * sizeof(double)) < 0;
    });
  });
}

void Logs::load(Index source, const Converter& converter, Fixes& fixes) const {
  const Index first = set_.offsets()[source];
  const Index count = set_.count(source);
  fixes.points.resize(count);
  fixes.times.resize(count);
  fixes.rows.resize(count);
  Index kept = 0;
  for (Index begin = 0; begin < count; begin += conversion_run) {
    const SpatialPoints run =
        converter.in_space({set_[source].row(begin).data(), std::min(conversion_run, count - begin),
                            set_.dimensions()});
    for (Index k = 0, row = first + begin; k < run.rows(); ++k, ++row) {
      if (is_wild(row)) continue;
      fixes.points[kept] = run.row(k);
      fixes.times[kept] = set_.has_times() ? set_.times()[row] : 0;
      fixes.rows[kept++] = row;
    }
  }
  fixes.points.resize(kept);
  fixes.times.resize(kept);
  fixes.rows.resize(kept);
  fixes.has_times = spread_times(fixes.times);
}

void Logs::each(std::string_view stage, double work, const Execution& execution,
                const std::function<void(Index, const Fixes&, Checkpoint&)>& body) const {
  if (size() == 0) return;
  // Heights above the Earth play no part.
  const Converter converter(set_.frame() == Frame::planar ? Frame::planar : Frame::lonlat,
                            set_.dimensions(), execution);
  const double per_log = work * static_cast<double>(set_.count()) / static_cast<double>(size());
  parallel_ranges(stage, size(), per_log, execution, [&](Index begin, Index end, auto& checkpoint) {
    Fixes fixes;
    // The longest come first, so that no thread is left alone with one at the end.
    for (Index log = size() - 1 - begin; log >= size() - end; --log) {
      load(order_[log], converter, fixes);
      checkpoint.spend(10 * fixes.size());
      body(log, fixes, checkpoint);
    }
  });
}

}  // namespace trajkit::legs
