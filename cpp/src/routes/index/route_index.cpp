// The public face: checks the arguments, and spreads the queries over threads.

#include "trajkit/route_index.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>

#include "memory.hpp"
#include "routes/checks.hpp"
#include "routes/index/contents.hpp"
#include "routes/index/task.hpp"
#include "routes/resample.hpp"
#include "routes/storage.hpp"
#include "text.hpp"
#include "trajkit/resample.hpp"
#include "trajkit/suggest_step.hpp"

namespace trajkit {
namespace {

using index::Contents;
using index::Neighbour;
using index::Task;

// In rough nanoseconds.
constexpr double query_work = 1e5;

Trajectories at_step(const Trajectories& set, const Step& step, const Execution& execution) {
  if (std::holds_alternative<NoStep>(step)) return set;
  const auto* given = std::get_if<double>(&step);
  return resample(set, given != nullptr ? *given : suggest_step(set, execution), execution);
}

void check_length(const char* name, double value) {
  if (std::isnan(value) || value < 0) {
    throw std::invalid_argument(std::string(name) + " is " + text(value) +
                                "; it must be 0 or more");
  }
}

void check_reach(const Reach& reach, Index queries, Index size) {
  if (reach.k.value_or(1) < 1) {
    throw std::invalid_argument("k is " + std::to_string(reach.k.value_or(1)) +
                                "; it must be 1 or more");
  }
  if (!reach.k && reach.radii.empty() && queries > 0) {
    throw std::invalid_argument("a search needs k, a radius, or both");
  }
  if (reach.radii.size() > 1 && static_cast<Index>(reach.radii.size()) != queries) {
    throw std::invalid_argument("there are " + std::to_string(reach.radii.size()) + " radii for " +
                                std::to_string(queries) + " queries");
  }
  for (const double radius : reach.radii) check_length("radius", radius);
  if (reach.groups.size() + reach.avoided.size() > 0 &&
      (reach.groups.size() != size || reach.avoided.size() != queries)) {
    throw std::invalid_argument(
        "groups needs a value for each trajectory, and avoided for each query");
  }
}

/// The queries at the step of the index.
Trajectories prepare_queries(const RouteIndex& index, const Trajectories& queries,
                             const Measure& measure, const Execution& execution) {
  check_indexed(measure);
  if (index.size() > 0 && queries.size() > 0) {
    check_same_space(queries, index.take({nullptr, 0}), "the queries are ", "the index is ");
  }
  const auto step = index.step();
  return step ? resample_to_compare(queries, *step, execution) : queries;
}

/// Calls `each(i, checkpoint)` for each query, a few to a task so that threads end together.
template <class Each>
void each_query(Index count, const Execution& execution, Each each) {
  parallel_ranges("searching", count, query_work, execution,
                  [&](Index begin, Index end, Checkpoint& checkpoint) {
                    for (Index i = begin; i < end; ++i) each(i, checkpoint);
                  });
}

/// The neighbours of each query, gathered in any order.
class Gathering {
 public:
  Gathering(const Task& task, const Reach& reach, Index queries)
      : task_(task), reach_(reach), k_(reach.k.value_or(task.contents.facts.size)) {
    check_reach(reach, queries, task.contents.facts.size);
    const Index sure = reach.radii.empty() ? std::min(k_, task.contents.facts.size) : 0;
    require_memory(static_cast<double>(queries) * (48 + (32 * static_cast<double>(sure))),
                   std::to_string(sure) + " neighbours for each of " + std::to_string(queries),
                   "ask for fewer, or pass fewer queries at a time");
    found_.resize(queries);
  }

  void search(Index i, const MatrixView& query, Index itself, Checkpoint& checkpoint) {
    const std::vector<double>& radii = reach_.radii;
    const double radius =
        radii.empty() ? std::numeric_limits<double>::infinity() : radii[radii.size() == 1 ? 0 : i];
    const index::Barred barred{itself,
                               {reach_.groups.data(), reach_.groups.size()},
                               reach_.groups.size() > 0 ? reach_.avoided[i] : 0};
    found_[i] = index::find_nearest(task_, query, k_, radius, barred, checkpoint);
    found_[i].shrink_to_fit();
    if (!radii.empty()) {
      task_.add_result_bytes(static_cast<Index>(found_[i].size() * sizeof(Neighbour)));
    }
  }

  [[nodiscard]] Neighbours finish() const {
    const auto queries = static_cast<Index>(found_.size());
    Neighbours all{Indices::Zero(queries + 1), {}, {}};
    for (Index i = 0; i < queries; ++i) {
      all.offsets[i + 1] = all.offsets[i] + static_cast<Index>(found_[i].size());
    }
    all.indices.resize(all.offsets[queries]);
    all.distances.resize(all.offsets[queries]);
    Index next = 0;
    for (const std::vector<Neighbour>& own : found_) {
      for (const Neighbour& neighbour : own) {
        all.indices[next] = neighbour.index;
        all.distances[next++] = neighbour.distance;
      }
    }
    return all;
  }

 private:
  const Task& task_;
  const Reach& reach_;
  Index k_;
  std::vector<std::vector<Neighbour>> found_;
};

std::string_view whole(const index::Section<char>& section) {
  return {section.read(0, section.size), static_cast<std::size_t>(section.size)};
}

}  // namespace

RouteIndex::RouteIndex(const Trajectories& trajectories, const Step& step,
                       const Execution& execution)
    : contents_(index::build(at_step(trajectories, step, execution), execution)) {}

Neighbours RouteIndex::search(const Trajectories& queries, const Reach& reach,
                              const Measure& measure, const Execution& execution) const {
  const Task task(*contents_, measure, execution);
  Gathering gathering(task, reach, queries.size());
  const Trajectories ready = prepare_queries(*this, queries, measure, execution);
  each_query(size() > 0 ? ready.size() : 0, execution, [&](Index i, Checkpoint& checkpoint) {
    Matrix room;
    gathering.search(i, task.converter(ready[i], room), -1, checkpoint);
  });
  return gathering.finish();
}

Neighbours RouteIndex::graph(const Reach& reach, const Measure& measure,
                             const Execution& execution) const {
  check_indexed(measure);
  const Contents& contents = *contents_;
  const Task task(contents, measure, execution);
  Gathering gathering(task, reach, size());
  // Neighbours in the tree have the same candidates, which then stay in the cache.
  std::vector<Index> order(size());
  std::vector<bool> taken(size());
  for (Index rank = 0; rank < size(); ++rank) {
    order[rank] = contents.outlines[rank].trajectory;
    if (order[rank] >= size() || taken[order[rank]]) contents.outlines.refuse();
    taken[order[rank]] = true;
  }
  each_query(size(), execution, [&](Index rank, Checkpoint& checkpoint) {
    const Index i = order[rank];
    const index::Run rows = contents.rows(i);
    if (rows.count < index::fewest_points(measure)) return;
    Matrix room;
    gathering.search(i, task.converter(contents.points_at(rows), room), i, checkpoint);
  });
  return gathering.finish();
}

std::vector<Pass> RouteIndex::find(const Trajectories& segments, double tolerance,
                                   const Measure& measure, const Execution& execution) const {
  check_length("tolerance", tolerance);
  if (measure.metric != Metric::bmed && measure.metric != Metric::cbmed) {
    throw std::invalid_argument("find looks for a part of a route, so its metric is cbmed or bmed");
  }
  const Trajectories ready = prepare_queries(*this, segments, measure, execution);
  const Task task(*contents_, measure, execution);
  std::vector<std::vector<Pass>> found(ready.size());
  each_query(size() > 0 ? ready.size() : 0, execution, [&](Index i, Checkpoint& checkpoint) {
    Matrix room;
    found[i] = index::find_passes(task, task.converter(ready[i], room), tolerance, checkpoint);
    for (Pass& pass : found[i]) pass.segment = i;
  });
  std::vector<Pass> passes;
  passes.reserve(task.result_bytes / sizeof(Pass));
  for (const std::vector<Pass>& own : found) passes.insert(passes.end(), own.begin(), own.end());
  return passes;
}

Trajectories RouteIndex::take(const IndicesView& indices, const Execution& execution) const {
  const Contents& contents = *contents_;
  Storage copy{{}, Indices::Zero(indices.size() + 1), {}};
  for (Index i = 0; i < indices.size(); ++i) {
    if (indices[i] < 0 || indices[i] >= size()) {
      throw std::out_of_range("there is no trajectory " + std::to_string(indices[i]) +
                              " in an index of " + std::to_string(size()));
    }
    copy.offsets[i + 1] = copy.offsets[i] + contents.rows(indices[i]).count;
  }
  const Index count = copy.offsets[indices.size()];
  copy.points = allocate_points(count, contents.facts.dimensions);
  copy.times = allocate<Vector>(contents.times.size > 0 ? static_cast<double>(count) : 0, 1,
                                "a copy of the times", "take fewer trajectories");
  parallel_ranges("copying", indices.size(), 500, execution,
                  [&](Index begin, Index end, Checkpoint& checkpoint) {
                    for (Index i = begin; i < end; ++i) {
                      const index::Run rows = contents.rows(indices[i]);
                      copy.points.middleRows(copy.offsets[i], rows.count) =
                          contents.points_at(rows);
                      checkpoint.spend(5 * rows.count);
                      if (copy.times.size() == 0) continue;
                      std::copy_n(contents.times.read(rows.begin, rows.count), rows.count,
                                  &copy.times[copy.offsets[i]]);
                    }
                  });
  return std::move(copy).finish(contents.frame(), step());
}

Index RouteIndex::size() const { return contents_->facts.size; }
Index RouteIndex::too_short() const { return contents_->facts.too_short; }
std::optional<double> RouteIndex::step() const { return contents_->step(); }
bool RouteIndex::has_times() const { return contents_->times.size > 0; }
std::string_view RouteIndex::description() const { return whole(contents_->description); }
std::string_view RouteIndex::ids() const { return whole(contents_->ids); }

}  // namespace trajkit
