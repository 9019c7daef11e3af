#include "routes/legs/logs.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "routes/geometry/checks.hpp"
#include "routes/geometry/order.hpp"
#include "trajkit/clean.hpp"
#include "trajkit/split.hpp"

namespace trajkit::legs {
namespace {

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

Logs::Logs(const Trajectories& set, const RouteOptions& options, const Execution& execution)
    : set_(set),
      second_(options.second ? options.second : second_of(set.times())),
      needs_shapes_(options.group),
      order_(numbers_below(set.size())),
      vehicles_(options.vehicles.empty() ? order_ : options.vehicles) {
  require(!set.step(), "the set is resampled; find routes in the fixes as they were recorded");
  require(size_of(vehicles_) == set.size(), "vehicles must have one entry for each log, or none");
  check_time_order(set, execution);
  if (options.drop_jumps) {
    Cleaning cleaning;
    cleaning.split_gaps = false;
    cleaning.second = second_;
    const Fates fates = clean(set, cleaning, execution);
    for (Index row = 0; row < fates.size(); ++row) {
      if (Fate{fates[row]} == Fate::jump) wild_.push_back(row);
    }
  }
  run_serially("ordering logs", execution, [&](Checkpoint& checkpoint) {
    std::sort(order_.begin(), order_.end(), [&](Index a, Index b) {
      checkpoint.spend(20);
      if (precedes(set[a], set[b])) return true;
      if (precedes(set[b], set[a])) return false;
      const auto times = [&](Index i) { return set.times().data() + set.offsets()[i]; };
      const int order =
          set.has_times() ? std::memcmp(times(a), times(b), set.count(a) * sizeof(double)) : 0;
      return order != 0 ? order < 0 : vehicles_[a] < vehicles_[b];
    });
  });
}

void Logs::load(Index log, const Converter& converter, Fixes& fixes) const {
  const Index source = order_[log];
  fixes.log = log;
  fixes.vehicle = vehicles_[source];
  const Index first = set_.offsets()[source];
  const Index count = set_.count(source);
  fixes.points.resize(count);
  if (converter.dimensions() == 3) {
    converter.write(set_[source], fixes.points.data()->data());
  } else {
    const MatrixView flat = set_[source];
    for (Index k = 0; k < count; ++k) fixes.points[k] = {flat(k, 0), flat(k, 1), 0};
  }
  if (set_.has_times()) {
    fixes.times.assign(set_.times().data() + first, set_.times().data() + first + count);
  } else {
    fixes.times.assign(count, 0);
  }
  fixes.first_row = first;
  fixes.gaps.clear();
  auto wild = std::lower_bound(wild_.begin(), wild_.end(), first);
  Index kept = wild == wild_.end() ? count : std::min(*wild - first, count);
  for (Index k = kept; k < count; ++k) {
    if (wild != wild_.end() && *wild == first + k) {
      fixes.gaps.push_back(kept);
      ++wild;
      continue;
    }
    fixes.points[kept] = fixes.points[k];
    fixes.times[kept++] = fixes.times[k];
  }
  fixes.points.resize(kept);
  fixes.times.resize(kept);
  fixes.has_times = spread_times(fixes.times);
}

void Logs::each(std::string_view stage, double work, const Execution& execution,
                const std::function<void(const Fixes&, Checkpoint&)>& body) const {
  if (size() == 0) return;
  // Heights above the Earth play no part.
  const Converter converter(set_.frame() == Frame::planar ? Frame::planar : Frame::lonlat,
                            set_.dimensions(), execution);
  const double per_log = work * static_cast<double>(set_.count()) / static_cast<double>(size());
  parallel_ranges(stage, size(), per_log, execution, [&](Index begin, Index end, auto& checkpoint) {
    Fixes fixes;
    // The longest come first, so that no thread is left alone with one at the end.
    for (Index log = size() - 1 - begin; log >= size() - end; --log) {
      load(log, converter, fixes);
      checkpoint.spend(10 * fixes.size());
      body(fixes, checkpoint);
    }
  });
}

}  // namespace trajkit::legs
