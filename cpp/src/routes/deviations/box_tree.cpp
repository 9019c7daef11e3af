#include "routes/deviations/box_tree.hpp"

namespace trajkit::deviations {

BoxTree::BoxTree(const std::vector<Point<3>>& points, Items items) {
  const Index span = items == Items::edges ? 1 : 0;
  const Index size = size_of(points) - span;
  order_ = numbers_below(size);
  while (leaves_ * leaf_size < size) leaves_ *= 2;
  boxes_.resize(2 * leaves_);
  for (Index width = leaves_ * leaf_size; width >= leaf_size; width /= 2) {
    for (Index first = 0; first < size; first += width) {
      const auto begin = order_.begin() + first;
      const auto end = order_.begin() + std::min(first + width, size);
      Box& box = boxes_[((leaves_ * leaf_size) + first) / width];
      std::for_each(begin, end, [&](Index k) {
        const Point<3>&from = points[k], &to = points[k + span];
        box.add({from.cwiseMin(to), from.cwiseMax(to)});
      });
      if (width == leaf_size || end - begin <= width / 2) continue;
      Index axis = 0;
      (box.high - box.low).maxCoeff(&axis);
      std::nth_element(begin, begin + (width / 2), end, [&](Index a, Index b) {
        return std::pair(points[a][axis], a) < std::pair(points[b][axis], b);
      });
    }
  }
}

}  // namespace trajkit::deviations
