#include "routes/legs/legs.hpp"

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
// The fleet votes on spots of this share of its scale.
constexpr double spot_radius = 0.03;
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

/// Where spots are many, those that were proposed only once are not worth the count.
std::vector<Point<3>> worth_a_vote(const Peaks& spots) {
  IndexList proposals(spots.centres.size(), 0);
  for (const Index spot : spots.labels) ++proposals[spot];
  std::vector<Point<3>> kept;
  for (const Index spot : by_falling(proposals)) {
    if (proposals[spot] > 1 || size_of(kept) < min_spots) kept.push_back(spots.centres[spot]);
  }
  return kept;
}

}  // namespace

Cutting cut_logs(const Logs& logs, const Scales& scales, const Settings& settings,
                 const Execution& execution) {
  std::vector<Path> paths(logs.size());
  std::vector<IndexList> proposed(logs.size());
  logs.each("finding stays", 50, execution, [&](const Fixes& fixes, Checkpoint& checkpoint) {
    const double ratio = scales.logs[fixes.log] / scales.fleet;
    if (!(ratio > 0)) return;
    const double weight = ratio < 1 ? small_log_weight : large_log_weight;
    Path& path = paths[fixes.log];
    path = Path::of(fixes, scales.fleet * std::pow(ratio, weight), settings.min_stay, checkpoint);
    proposed[fixes.log] = propose_cuts(path);
  });

  std::vector<Point<3>> points;
  for (Index log = 0; log < logs.size(); ++log) {
    for (const Index node : proposed[log]) points.push_back(paths[log].position(node));
  }
  std::vector<std::vector<Pass>> passes(logs.size());
  if (!settings.places && !points.empty()) {
    const double radius = spot_radius * scales.fleet;
    Peaks spots;
    run_serially("finding places", execution,
                 [&](Checkpoint& checkpoint) { spots = find_peaks(points, radius, checkpoint); });
    passes = count_votes(paths, worth_a_vote(spots), radius, execution);
  }

  Cutting all;
  all.are_trips = are_trips(logs, proposed, scales);
  std::vector<Cutting> each(logs.size());
  logs.each("cutting logs", 30, execution, [&](const Fixes& fixes, Checkpoint& checkpoint) {
    const Path path = std::move(paths[fixes.log]);
    const IndexList nodes = choose_cuts(path, passes[fixes.log], all.are_trips);
    each[fixes.log] = cut_log(fixes, path, nodes, settings, checkpoint);
  });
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

}  // namespace trajkit::legs
