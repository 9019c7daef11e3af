#include "routes/cluster/nearest_routes.hpp"

#include <algorithm>
#include <utility>

#include "routes/measures/classical.hpp"

namespace trajkit::clustering {
namespace {

// Under a classical measure: five times the neighbours that clustering asks for.
constexpr Index shortlist_size = 64;

Trajectories signatures_of(const RouteSet& set, const IndexList& chosen,
                           const Execution& execution) {
  return set.take(chosen, execution).signatures.value_or(Trajectories(std::vector<Matrix>{}));
}

IndexList row_of(const Neighbours& found, Index i) {
  return {found.indices.data() + found.offsets[i], found.indices.data() + found.offsets[i + 1]};
}

}  // namespace

NearestRoutes::NearestRoutes(RouteSet set, const Execution& execution)
    : set_(std::move(set)),
      routes_(set_.routes, is_classical(set_.measure.metric) ? Step(AutoStep{}) : NoStep{},
              execution),
      with_laps_(set_.with_laps()),
      signatures_(signatures_of(set_, with_laps_, execution), NoStep{}, execution) {}

NeighbourLists NearestRoutes::find(const RouteSet& queries, bool are_own, Index k,
                                   const Execution& execution) const {
  const auto look_up = [&](const RouteIndex& index, const Trajectories& asked, Index count,
                           const Measure& measure) {
    return are_own ? index.graph({count}, measure, execution)
                   : index.query(asked, count, measure, execution);
  };
  const bool classical = is_classical(set_.measure.metric);
  const bool either_direction =
      set_.measure.either_direction || has_trait(set_.measure.metric, kernels::ignores_direction);
  const Neighbours found = classical ? look_up(routes_, queries.routes, shortlist_size,
                                               {Metric::pbmed, NoStep{}, either_direction})
                                     : look_up(routes_, queries.routes, k, set_.measure);
  NeighbourLists lists(queries.size());
  for (Index i = 0; i < queries.size() && !classical; ++i) {
    lists[i].reserve(k);
    for (Index entry = found.offsets[i]; entry < found.offsets[i + 1]; ++entry) {
      lists[i].push_back({found.distances[entry], found.indices[entry]});
    }
  }

  // For these queries the index gives only candidates, which are then measured.
  const IndexList open = classical ? numbers_below(queries.size()) : queries.with_laps();
  const Neighbours by_laps =
      classical ? Neighbours{}
                : look_up(signatures_, signatures_of(queries, open, execution), k, {});
  each_task(size_of(open), execution, [&](Index task, const Execution& inner) {
    IndexList candidates = row_of(found, open[task]);
    for (const Index lap : classical ? IndexList{} : row_of(by_laps, task)) {
      if (std::find(candidates.begin(), candidates.end(), with_laps_[lap]) == candidates.end()) {
        candidates.push_back(with_laps_[lap]);
      }
    }
    const Matrix distances =
        distances_between(queries.take({open[task]}, inner), set_.take(candidates, inner), inner);
    std::vector<Neighbour> ranked(distances.size());
    for (Index c = 0; c < distances.size(); ++c) ranked[c] = {distances(c), candidates[c]};
    std::sort(ranked.begin(), ranked.end());
    lists[open[task]].assign(ranked.begin(), ranked.begin() + std::min(k, distances.size()));
  });
  return lists;
}

}  // namespace trajkit::clustering
