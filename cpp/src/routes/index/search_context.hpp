#pragma once

#include <atomic>
#include <optional>
#include <utility>
#include <vector>

#include "core/dispatch.hpp"
#include "core/memory.hpp"
#include "core/parallel_for.hpp"
#include "routes/geometry/cartesian.hpp"
#include "routes/index/contents.hpp"
#include "routes/index/kernels/sketches.hpp"
#include "routes/index/searches.hpp"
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

struct Neighbour {
  double distance;
  Index index;

  bool operator<(const Neighbour& other) const {
    return distance != other.distance ? distance < other.distance : index < other.index;
  }
};

/// The `k` nearest within `radius`, in order. The query is measured points.
std::vector<Neighbour> find_nearest(const SearchContext& context, const MatrixView& query, Index k,
                                    double radius, const ExclusionFilter& excluded,
                                    Checkpoint& checkpoint);

/// With `Pass::segment` left at 0. The segment is in the frame of the index.
std::vector<Pass> find_passes(const SearchContext& context, const MatrixView& segment,
                              double tolerance, Checkpoint& checkpoint);

/// Under `bmed` and `cbmed` one point would match all that pass by.
inline Index fewest_points(const Measure& measure) {
  return measure.metric == Metric::pbmed ? 1 : 2;
}

}  // namespace trajkit::index
