#include <algorithm>
#include <unordered_set>
#include <utility>

#include "routes/index/searches.hpp"
#include "routes/measures/pair_distance.hpp"

namespace trajkit::index {
namespace {

// With less weight on the overhang, a descriptor bounds a longer candidate too loosely.
constexpr double min_descriptor_weight = 0.05;
// In rough nanoseconds, to measure a candidate.
constexpr double pair_work = 300;
constexpr double point_work = 10;

class Nearest {
 public:
  Nearest(const SearchContext& context, const MatrixView& query, Index k, double radius,
          ExclusionFilter excluded, Checkpoint& checkpoint)
      : context_(context),
        k_(k),
        limit_(radius),
        pair_(query, context.measure, context.offsets, checkpoint),
        excluded_(std::move(excluded)) {}

  [[nodiscard]] const ExclusionFilter& excluded() const { return excluded_; }
  [[nodiscard]] double limit() const { return limit_; }

  /// As an `Offer`.
  double operator()(Index trajectory) {
    if (excluded_(trajectory) || !seen_.insert(trajectory).second) return limit_;
    const Contents& contents = context_.contents;
    const Neighbour found{distance_to(contents.points_at(contents.rows(trajectory))), trajectory};
    if (found.distance > limit_) return limit_;
    best_.push_back(found);
    std::push_heap(best_.begin(), best_.end());
    if (static_cast<Index>(best_.size()) > k_) {
      std::pop_heap(best_.begin(), best_.end());
      best_.pop_back();
    }
    if (static_cast<Index>(best_.size()) < k_) return limit_;
    limit_ = best_.front().distance;
    if (limit_ == 0) excluded_.last = best_.front().index;
    return limit_;
  }

  QueryResult in_order() && {
    std::sort_heap(best_.begin(), best_.end());
    return {std::move(best_), measured_};
  }

 private:
  /// Exact copies lie together in the trees, and are measured once.
  double distance_to(const MatrixView& points) {
    if (points.size() != last_size_ ||
        !std::equal(points.data(), points.data() + last_size_, last_points_)) {
      last_distance_ = pair_.to(context_.converter(points, scratch_), limit_);
      ++measured_;
      last_points_ = points.data();
      last_size_ = points.size();
    }
    return last_distance_;
  }

  const SearchContext& context_;
  Index k_;
  double limit_;
  PairDistance pair_;
  ExclusionFilter excluded_;
  std::unordered_set<Index> seen_;
  std::vector<Neighbour> best_;
  Matrix scratch_;
  const double* last_points_ = nullptr;
  Index measured_ = 0;
  Index last_size_ = 0;
  double last_distance_ = 0;
};

/// By their blocks, or one by one where a wide limit makes that the cheaper way.
void search_longer(const SearchContext& context, const std::vector<QuerySketch>& sketches,
                   Index shortest, Nearest& nearest, Checkpoint& checkpoint) {
  const Contents& contents = context.contents;
  double budget = 0;
  for (Index i = 0; i < contents.bands.size; ++i) {
    const Band& band = contents.band(i);
    if (band.longest < shortest) continue;
    budget += static_cast<double>(band.count) *
              (pair_work + (point_work * static_cast<double>(band.longest)));
  }
  const auto by_blocks = [&](const QuerySketch& sketch) {
    return search_blocks(context, sketch, shortest, nearest.limit(), budget, std::ref(nearest),
                         checkpoint);
  };
  if (std::all_of(sketches.begin(), sketches.end(), by_blocks)) return;
  for (Index i = 0; i < contents.bands.size; ++i) {
    const Band& band = contents.band(i);
    for (Index k = 0; band.longest >= shortest && k < band.count; ++k) {
      const Descriptor& descriptor = contents.descriptors[band.first_descriptor + k];
      if (descriptor.size >= shortest) nearest(descriptor.trajectory);
      checkpoint.spend(100);
    }
  }
}

}  // namespace

QueryResult find_nearest(const SearchContext& context, const MatrixView& query,
                         const QueryLimits& limits, Checkpoint& checkpoint) {
  const auto& [k, radius, excluded] = limits;
  const Contents& contents = context.contents;
  std::vector<QuerySketch> sketches;
  sketches.emplace_back(query, false, contents.metadata, context.measure, checkpoint);
  if (context.measure.either_direction)
    sketches.emplace_back(query, true, contents.metadata, context.measure, checkpoint);
  Nearest nearest(context, query, k, radius, excluded, checkpoint);
  const Index longest_by_descriptor =
      sketches[0].weight() < min_descriptor_weight ? query.rows() : contents.metadata.longest;
  search_descriptors(context, sketches, longest_by_descriptor, nearest.excluded(), radius,
                     std::ref(nearest), checkpoint);
  search_longer(context, sketches, longest_by_descriptor + 1, nearest, checkpoint);
  return std::move(nearest).in_order();
}

}  // namespace trajkit::index
