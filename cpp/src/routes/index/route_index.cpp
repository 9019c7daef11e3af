// Checks the arguments, and spreads the queries over threads.

#include "trajkit/route_index.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "core/index_list.hpp"
#include "core/order_statistics.hpp"
#include "routes/geometry/checks.hpp"
#include "routes/geometry/storage.hpp"
#include "routes/index/searches.hpp"
#include "routes/measures/prepare.hpp"
#include "routes/preprocess/resample.hpp"
#include "trajkit/suggest_step.hpp"

namespace trajkit {
namespace {

using index::Contents;
using index::Neighbour;
using index::SearchContext;

// In rough nanoseconds. It puts a few queries in a task, so that threads end together.
constexpr double query_work = 1e5;
// A candidate costs over ten times its share of a large matrix. So a batch goes to the matrix if a
// trial of its queries measures more than this share of the set, which the matrix must also copy.
constexpr double max_measured_share = 0.04;
constexpr Index min_batch = 16;

Contents build_at(const Trajectories& set, const Step& step, const Execution& execution) {
  if (std::holds_alternative<NoStep>(step)) return index::build(set, std::nullopt, execution);
  const auto* size = std::get_if<double>(&step);
  const Trajectories resampled =
      resample(set, size != nullptr ? *size : suggest_step(set, execution), execution);
  if (set.step()) return index::build(resampled, std::nullopt, execution);
  // A copy, since the caller may free the buffers that the set borrows.
  const auto itself = [&](Index i) { return Member{set, i}; };
  return index::build(resampled, gather(set, set.size(), execution, itself), execution);
}

void check_length(const char* name, double value) {
  require(value >= 0, name, " is ", value, "; it must be 0 or more");
}

void check_reach(const Reach& reach, Index queries, Index size) {
  require(reach.k.value_or(1) >= 1, "k is ", reach.k.value_or(1), "; it must be 1 or more");
  const auto radii = static_cast<Index>(reach.radii.size());
  require(reach.k || radii > 0 || queries == 0, "a search needs k, a radius, or both");
  require(radii <= 1 || radii == queries, "there are ", radii, " radii for ", queries, " queries");
  for (const double radius : reach.radii) check_length("radius", radius);
  require(reach.groups.size() + reach.avoided.size() == 0 ||
              (reach.groups.size() == size && reach.avoided.size() == queries),
          "groups needs a value for each trajectory, and avoided for each query");
}

void check_queries(const RouteIndex& index, const Trajectories& queries, const Measure& measure) {
  check_indexed(measure);
  if (index.size() > 0 && queries.size() > 0) {
    check_same_space(queries, index.take({nullptr, 0}), "the queries are ", "the index is ");
  }
}

/// The `k` nearest of two lists, each at the lesser of its distances.
void merge(std::vector<Neighbour>& found, const std::vector<Neighbour>& more, Index k) {
  found.insert(found.end(), more.begin(), more.end());
  std::sort(found.begin(), found.end(), [](const Neighbour& a, const Neighbour& b) {
    return std::tie(a.index, a.distance) < std::tie(b.index, b.distance);
  });
  const auto same = [](const Neighbour& a, const Neighbour& b) { return a.index == b.index; };
  found.erase(std::unique(found.begin(), found.end(), same), found.end());
  std::sort(found.begin(), found.end());
  found.resize(std::min(static_cast<Index>(found.size()), k));
}

/// The neighbours of each query, gathered in any order. Directions combine as in `Prepared`.
class NeighbourCollector {
 public:
  NeighbourCollector(const Contents& contents, const Measure& measure, const Reach& reach,
                     Index queries, bool backward_queries, const Execution& execution)
      : context_(contents, backward_queries && contents.has_given() ? one_way(measure) : measure,
                 execution),
        one_way_(contents, one_way(measure), execution),
        reach_(reach),
        k_(reach.k.value_or(contents.metadata.size)) {
    check_reach(reach, queries, contents.metadata.size);
    const Index sure = reach.radii.empty() ? std::min(k_, contents.metadata.size) : 0;
    require_memory(static_cast<double>(queries) * (48 + (32 * static_cast<double>(sure))),
                   message(sure, " neighbours for each of ", queries),
                   "ask for fewer, or pass fewer queries at a time");
    found_.resize(queries);
    if (measure.either_direction && contents.has_given()) {
      backward_.emplace(contents.backward(execution), one_way(measure), execution);
    }
  }

  /// Returns the count of the candidates that were measured.
  Index search(Index i, const MatrixView& query, const std::optional<MatrixView>& backward_query,
               Index itself, Checkpoint& checkpoint) {
    index::QueryLimits limits = limits_of(i, itself);
    std::vector<Neighbour>& found = found_[i];
    Index measured = 0;
    const auto nearest = [&](const SearchContext& context, const MatrixView& points) {
      if (size_of(found) == k_) limits.radius = found.back().distance;
      Matrix scratch;
      index::QueryResult result =
          index::find_nearest(context, context.converter(points, scratch), limits, checkpoint);
      measured += result.measured;
      return std::move(result.neighbours);
    };
    found = nearest(context_, query);
    if (backward_query) merge(found, nearest(one_way_, *backward_query), k_);
    if (backward_) {
      if (index::fewest_points(context_.measure) > 1) limits.excluded.forward = &context_.contents;
      merge(found, nearest(*backward_, query), k_);
      if (backward_query) merge(found, nearest(*backward_, *backward_query), k_);
    }
    found.shrink_to_fit();
    if (!reach_.radii.empty())
      context_.add_result_bytes(static_cast<Index>(found.size() * sizeof(Neighbour)));
    return measured;
  }

  void search_matrix(const Trajectories& queries, const IndexList& chosen,
                     const Execution& execution) {
    index::search_matrix(
        context_, queries, chosen, [&](Index i) { return limits_of(i, -1); }, found_, execution);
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
  [[nodiscard]] index::QueryLimits limits_of(Index i, Index itself) const {
    const std::vector<double>& radii = reach_.radii;
    return {
        k_,
        radii.empty() ? std::numeric_limits<double>::infinity() : radii[radii.size() == 1 ? 0 : i],
        {itself,
         {reach_.groups.data(), reach_.groups.size()},
         reach_.groups.size() > 0 ? reach_.avoided[i] : 0}};
  }

  SearchContext context_;
  SearchContext one_way_;
  std::optional<SearchContext> backward_;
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
    : contents_(std::make_shared<const Contents>(build_at(trajectories, step, execution))) {}

Neighbours RouteIndex::search(const Trajectories& queries, const Reach& reach,
                              const Measure& measure, const Execution& execution) const {
  check_queries(*this, queries, measure);
  const auto own_step = step();
  const Trajectories ready =
      own_step ? resample_to_compare(queries, *own_step, execution) : queries;
  const auto backward = backward_for(measure, queries, ready, execution);
  NeighbourCollector collector(*contents_, measure, reach, queries.size(), backward.has_value(),
                               execution);
  const auto by_bounds = [&](const IndexList& chosen) {
    Vector measured(size_of(chosen));
    parallel_each(
        "searching", size_of(chosen), query_work, execution, [&](Index k, auto& checkpoint) {
          const Index i = chosen[k];
          measured[k] = static_cast<double>(
              collector.search(i, ready[i], backward ? std::optional((*backward)[i]) : std::nullopt,
                               -1, checkpoint));
        });
    return measured;
  };
  const Index count = size() > 0 ? ready.size() : 0;
  if (count < min_batch || measure.either_direction) {
    by_bounds(numbers_below(count));
    return collector.finish();
  }
  const IndexList trial = evenly_spaced(count, std::clamp<Index>(count / 128, 3, 33));
  IndexList rest;
  for (Index i = 0; i < count; ++i) {
    if (!std::binary_search(trial.begin(), trial.end(), i)) rest.push_back(i);
  }
  Vector measured = by_bounds(trial);
  const double share = quantile(measured, 0.5) / static_cast<double>(size());
  if (share > max_measured_share + (1 / static_cast<double>(count))) {
    collector.search_matrix(ready, rest, execution);
  } else {
    by_bounds(rest);
  }
  return collector.finish();
}

Neighbours RouteIndex::graph(const Reach& reach, const Measure& measure,
                             const Execution& execution) const {
  check_indexed(measure);
  const Contents& contents = *contents_;
  const bool both_ways = measure.either_direction && contents.has_given();
  NeighbourCollector collector(contents, measure, reach, size(), both_ways, execution);
  const Contents& backward = both_ways ? contents.backward(execution) : contents;
  // Neighbours in the tree have the same candidates, which then stay in the cache.
  std::vector<Index> order(size());
  std::vector<bool> taken(size());
  for (Index rank = 0; rank < size(); ++rank) {
    order[rank] = contents.descriptors[rank].trajectory;
    if (order[rank] >= size() || taken[order[rank]]) contents.descriptors.refuse();
    taken[order[rank]] = true;
  }
  parallel_each(
      "searching", size(), query_work, execution, [&](Index rank, Checkpoint& checkpoint) {
        const Index i = order[rank];
        const index::Range rows = contents.rows(i);
        if (rows.count < index::fewest_points(measure)) return;
        collector.search(
            i, contents.points_at(rows),
            both_ways ? std::optional(backward.points_at(backward.rows(i))) : std::nullopt, i,
            checkpoint);
      });
  return collector.finish();
}

std::vector<Pass> RouteIndex::find(const Trajectories& segments, double tolerance,
                                   const Measure& measure, const Execution& execution) const {
  check_length("tolerance", tolerance);
  require(measure.metric == Metric::bmed || measure.metric == Metric::cbmed,
          "find looks for a part of a route, so its metric is cbmed or bmed");
  check_queries(*this, segments, measure);
  const double own_step = contents_->metadata.step;
  require(!contents_->from_version_1 || tolerance >= own_step, "the tolerance is ", tolerance,
          ", but an index of format version 1 knows its trajectories only to within its step, ",
          own_step, "; give a tolerance of at least that, or build the index again");
  const SearchContext context(*contents_, measure, execution);
  std::vector<std::vector<Pass>> found(segments.size());
  const Index count = size() > 0 ? segments.size() : 0;
  parallel_each("searching", count, query_work, execution, [&](Index i, Checkpoint& checkpoint) {
    found[i] = index::find_passes(context, segments[i], tolerance, checkpoint);
    for (Pass& pass : found[i]) pass.segment = i;
  });
  std::vector<Pass> passes;
  passes.reserve(context.result_bytes / sizeof(Pass));
  for (const std::vector<Pass>& own : found) passes.insert(passes.end(), own.begin(), own.end());
  return passes;
}

Trajectories RouteIndex::take(const IndicesView& indices, const Execution& execution) const {
  return contents_->take(indices, contents_->frame(), step(), execution);
}

std::optional<Trajectories> RouteIndex::take_given(const IndicesView& indices,
                                                   const Execution& execution) const {
  if (!contents_->has_given()) return std::nullopt;
  return contents_->given.take(indices, contents_->frame(), std::nullopt, execution);
}

Index RouteIndex::size() const { return contents_->metadata.size; }
Index RouteIndex::too_short() const { return contents_->metadata.too_short; }
std::optional<double> RouteIndex::step() const { return contents_->step(); }
bool RouteIndex::has_times() const { return contents_->times.size > 0; }
std::string_view RouteIndex::description() const { return whole(contents_->description); }
std::string_view RouteIndex::ids() const { return whole(contents_->ids); }

}  // namespace trajkit
