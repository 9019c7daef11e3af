#include "routes/legs/legs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

#include "routes/legs/cut_log.hpp"
#include "routes/legs/cuts.hpp"

namespace trajkit::legs {
namespace {

// A log is judged at a weighted geometric mean of its own scale and the fleet's. A small log may be
// a piece of a long route, and a large one may change between short routes.
constexpr double small_log_weight = 0.5;
constexpr double large_log_weight = 0.75;
// Beyond this many spots, those that were proposed only once are not worth a vote.
constexpr Index min_spots = 32;
// Logs are trips that are already cut if no more than this many cuts are proposed for each. Those
// under the second share of the fleet's scale have no say.
constexpr double max_trip_proposals = 0.75;
constexpr double min_log_share = 0.1;
// They are not if most begin or end with the recording, to within this share of its duration.
constexpr double edge_share = 0.05;

/// Times that do not count from 1970 may count from the start of each trip, and say nothing.
bool is_short_recording(const Logs& logs) {
  if (!logs.has_dates()) return false;
  std::array<Eigen::ArrayXd, 2> ends{Eigen::ArrayXd(logs.size()), Eigen::ArrayXd(logs.size())};
  for (Index i = 0; i < logs.size(); ++i) {
    ends[0][i] = logs.set().times()[logs.set().offsets()[i]];
    ends[1][i] = logs.set().times()[logs.set().offsets()[i + 1] - 1];
  }
  const double first = ends[0].minCoeff<Eigen::PropagateNumbers>();
  const double last = ends[1].maxCoeff<Eigen::PropagateNumbers>();
  const double margin = edge_share * (last - first);
  return 2 * (ends[0] < first + margin || ends[1] > last - margin).count() > logs.size();
}

bool are_trips(const Logs& logs, const std::vector<IndexList>& proposed, const Scales& scales) {
  double excess = 0;
  for (Index log = 0; log < logs.size(); ++log) {
    if (scales.logs[log] < min_log_share * scales.fleet) continue;
    excess += static_cast<double>(proposed[log].size()) - max_trip_proposals;
  }
  return excess < 0 && !is_short_recording(logs);
}

void add_spots(const std::vector<Point<3>>& proposed, Settings& settings, Checkpoint& checkpoint) {
  const Peaks spots = find_peaks(proposed, spot_radius * settings.scale, checkpoint);
  IndexList proposals(spots.centres.size(), 0);
  for (const Index spot : spots.labels) ++proposals[spot];
  const IndexList order = by_falling(proposals);
  for (Index k = 0; k < size_of(order) && (k < min_spots || proposals[order[k]] > 1); ++k) {
    const Point<3>& spot = spots.centres[order[k]];
    if (!settings.votes.has_spot_near(spot)) settings.votes.add(spot);
  }
}

Path path_of(const Fixes& fixes, const Scales& scales, const Settings& settings,
             Checkpoint& checkpoint) {
  const double own = scales.logs[fixes.log];
  if (own == 0 || scales.fleet == 0) return {};
  // A small radius says that there are small routes.
  const double towards = own < scales.fleet
                             ? std::clamp(settings.place_radius / place_share, own, scales.fleet)
                             : scales.fleet;
  const double scale =
      towards * std::pow(own / towards, own < towards ? small_log_weight : large_log_weight);
  return Path::of(fixes, scale, settings.asked_radius(), settings.min_stay, checkpoint);
}

/// `prepare(fixes, checkpoint)` gives the path and the passes of a log.
template <class Prepare>
Cutting cut_each(const Logs& logs, const Settings& settings, const Execution& execution,
                 Prepare prepare) {
  std::vector<Cutting> each(logs.size());
  logs.each("cutting logs", 50, execution, [&](const Fixes& fixes, Checkpoint& checkpoint) {
    const auto [path, passes] = prepare(fixes, checkpoint);
    const std::vector<NodeCut> nodes =
        choose_cuts(path, passes, settings.votes, settings.are_trips);
    each[fixes.log] = cut_log(fixes, path, nodes, settings, logs.needs_shapes(), checkpoint);
  });
  Cutting all;
  Index count = 0;
  for (const Cutting& own : each) count += size_of(own.legs);
  all.legs.reserve(count);
  for (Cutting& own : each) {
    std::move(own.legs.begin(), own.legs.end(), std::back_inserter(all.legs));
    all.halts.insert(all.halts.end(), own.halts.begin(), own.halts.end());
    own = {};
  }
  return all;
}

}  // namespace

Cutting cut_logs(const Logs& logs, const Scales& scales, const Settings& settings,
                 const Execution& execution) {
  return cut_each(logs, settings, execution, [&](const Fixes& fixes, Checkpoint& checkpoint) {
    Path path = path_of(fixes, scales, settings, checkpoint);
    std::vector<Pass> passes = settings.votes.passes_of(path, checkpoint);
    return std::pair(std::move(path), std::move(passes));
  });
}

Cutting learn_cuts(const Logs& logs, const Scales& scales, bool are_first, Settings& settings,
                   const Execution& execution) {
  std::vector<Path> paths(logs.size());
  std::vector<IndexList> proposed(logs.size());
  logs.each("finding stays", 50, execution, [&](const Fixes& fixes, Checkpoint& checkpoint) {
    paths[fixes.log] = path_of(fixes, scales, settings, checkpoint);
    proposed[fixes.log] = propose_cuts(paths[fixes.log]);
  });
  if (are_first) settings.are_trips = are_trips(logs, proposed, scales);

  std::vector<Point<3>> points;
  for (Index log = 0; log < logs.size() && !settings.are_places_given; ++log) {
    for (const Index node : proposed[log]) points.push_back(paths[log].position(node));
  }
  run_serially("finding places", execution,
               [&](Checkpoint& checkpoint) { add_spots(points, settings, checkpoint); });
  std::vector<std::vector<Pass>> passes = settings.votes.count(paths, execution);
  return cut_each(logs, settings, execution, [&](const Fixes& fixes, Checkpoint&) {
    return std::pair(std::move(paths[fixes.log]), std::move(passes[fixes.log]));
  });
}

}  // namespace trajkit::legs
