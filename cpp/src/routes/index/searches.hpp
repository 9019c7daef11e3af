#pragma once

// The searches of an index for one query.

#include <atomic>
#include <functional>
#include <utility>
#include <vector>

#include "core/dispatch.hpp"
#include "core/memory.hpp"
#include "routes/geometry/cartesian.hpp"
#include "routes/index/query_sketch.hpp"
#include "routes/index/segment.hpp"
#include "routes/measures/kernels/offsets.hpp"
namespace trajkit::index {

/// What the queries of one call share.
struct SearchContext {
  SearchContext(const Contents& index, Measure asked, const Execution& execution)
      : contents(index),
        measure(std::move(asked)),
        converter(index.frame(), static_cast<int>(index.metadata.dimensions), execution),
        offsets(kernel_for<kernels::OffsetKernels>(execution).in(converter.dimensions())),
        bounds(kernel_for<kernels::SketchKernels>(execution)) {}

  /// Refuses once the results have outgrown the memory that is left.
  void add_result_bytes(Index bytes) const {
    constexpr Index check_interval = Index{1} << 25;
    const Index before = result_bytes.fetch_add(bytes);
    if (before / check_interval == (before + bytes) / check_interval) return;
    require_memory(2 * static_cast<double>(before + bytes), "a search with so many matches",
                   "ask for fewer, or pass fewer queries at a time");
  }

  const Contents& contents;
  Measure measure;
  Converter converter;
  const kernels::OffsetSearch& offsets;
  const kernels::SketchKernels& bounds;
  mutable std::atomic<Index> result_bytes{0};
};

/// Under `bmed` and `cbmed` one point would match all that pass by.
inline Index fewest_points(const Measure& measure) {
  return measure.metric == Metric::pbmed ? 1 : 2;
}

/// The trajectories that are excluded from one query's results.
struct ExclusionFilter {
  Index itself = -1;
  Section<Index> groups = {};
  Index group = 0;
  /// Once enough are at no distance at all, a later one cannot displace any.
  Index last = max_count;
  /// If set, those that have one point here are excluded, whatever they have in the index searched.
  const Polylines* forward = nullptr;

  bool operator()(Index trajectory) const {
    return trajectory == itself || trajectory > last ||
           (groups.size > 0 && groups[trajectory] == group) ||
           (forward != nullptr && forward->rows(trajectory).count == 1);
  }
};

struct Neighbour {
  double distance;
  Index index;

  bool operator<(const Neighbour& other) const {
    return distance != other.distance ? distance < other.distance : index < other.index;
  }
};

/// A query asks for the `k` nearest within `radius`.
struct QueryLimits {
  Index k;
  double radius;
  ExclusionFilter excluded;
};

struct QueryResult {
  std::vector<Neighbour> neighbours;  ///< in order
  Index measured;                     ///< the candidates that no bound ruled out
};

/// The query is measured points.
QueryResult find_nearest(const SearchContext& context, const MatrixView& query,
                         const QueryLimits& limits, Checkpoint& checkpoint);

/// The same neighbours from blocks of `cdist`, in one direction. It fills `found[i]`, which is
/// empty, for each i of `chosen`.
void search_matrix(const SearchContext& context, const Trajectories& queries,
                   const std::vector<Index>& chosen,
                   const std::function<QueryLimits(Index)>& limits_of,
                   std::vector<std::vector<Neighbour>>& found, const Execution& execution);

/// With `Pass::segment` left at 0. The segment is in the frame of the index.
std::vector<Pass> find_passes(const SearchContext& context, const MatrixView& segment,
                              double tolerance, Checkpoint& checkpoint);

// `find_nearest` and `find_passes` get their candidates from the searches below. None misses one
// that is within the limit.

/// Takes a candidate, perhaps not for the first time, and returns the limit from then on.
using Offer = std::function<double(Index trajectory)>;

/// Trajectories of up to `longest` points, by their descriptors, the most promising first. It can
/// find those longer than the query only if their overhang has a weight.
void search_descriptors(const SearchContext& context, const std::vector<QuerySketch>& sketches,
                        Index longest, const ExclusionFilter& excluded, double limit,
                        const Offer& offer, Checkpoint& checkpoint);

/// Trajectories of `shortest` points or more, which is at least the query's size, by the blocks
/// near one place of the query. Returns false if it gave up, after about `budget` nanoseconds.
bool search_blocks(const SearchContext& context, const QuerySketch& sketch, Index shortest,
                   double limit, double budget, const Offer& offer, Checkpoint& checkpoint);

/// The trajectories that may have a pass along the segment as they were given, in rising order.
std::vector<Index> search_near(const Contents& contents, const Segment& segment,
                               Checkpoint& checkpoint);

}  // namespace trajkit::index
