// For a batch of queries on which the bounds rule out little.

#include <algorithm>

#include "core/index_list.hpp"
#include "routes/geometry/cartesian.hpp"
#include "routes/index/searches.hpp"
#include "trajkit/distance.hpp"

namespace trajkit::index {
namespace {

// A block of the matrix has 32 MB at most, and the copy of its trajectories about 100 MB.
constexpr Index block_queries = 1024, block_trajectories = 4096, max_copied_points = 2'000'000;

void keep_nearest(std::vector<Neighbour>& found, Index k) {
  if (size_of(found) <= k) return;
  std::nth_element(found.begin(), found.begin() + k - 1, found.end());
  found.resize(k);
}

}  // namespace

void search_matrix(const SearchContext& context, const Trajectories& queries,
                   const IndexList& chosen, const std::function<QueryLimits(Index)>& limits_of,
                   std::vector<std::vector<Neighbour>>& found, const Execution& execution) {
  const Contents& contents = context.contents;
  Measure measure = context.measure;
  measure.step = NoStep{};
  for (Index next = 0; next < contents.metadata.size;) {
    IndexList members;
    for (Index points = 0; next < contents.metadata.size && points < max_copied_points &&
                           size_of(members) < block_trajectories;
         ++next) {
      const Index count = contents.rows(next).count;
      if (count >= fewest_points(measure)) members.push_back(next);
      points += count;
    }
    const Trajectories block =
        to_cartesian(contents.take({members.data(), size_of(members)}, contents.frame(),
                                   std::nullopt, execution),
                     execution);
    for (Index first = 0; first < size_of(chosen); first += block_queries) {
      const IndexList some(chosen.begin() + first,
                           chosen.begin() + std::min(first + block_queries, size_of(chosen)));
      const Matrix values =
          cdist(to_cartesian(queries, some, execution), block, measure, execution);
      const auto select = [&](Index row, Checkpoint&) {
        auto [k, limit, excluded] = limits_of(some[row]);
        std::vector<Neighbour>& own = found[some[row]];
        const Index before = size_of(own);
        for (Index column = 0; column < values.cols(); ++column) {
          if (values(row, column) > limit || excluded(members[column])) continue;
          own.push_back({values(row, column), members[column]});
          if (size_of(own) / 2 < k) continue;
          keep_nearest(own, k);
          limit = own.back().distance;
        }
        keep_nearest(own, k);
        context.add_result_bytes((size_of(own) - before) * Index{sizeof(Neighbour)});
      };
      parallel_each("searching", size_of(some), 10 * static_cast<double>(values.cols()), execution,
                    select);
    }
  }
  parallel_each("searching", size_of(chosen), 1e4, execution, [&](Index i, Checkpoint&) {
    std::sort(found[chosen[i]].begin(), found[chosen[i]].end());
  });
}

}  // namespace trajkit::index
