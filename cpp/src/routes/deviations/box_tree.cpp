#include "routes/deviations/box_tree.hpp"

namespace trajkit::deviations {

Index BoxTree::leaves_for(Index size) {
  Index leaves = 1;
  while (leaves * leaf_size < size) leaves *= 2;
  return leaves;
}

BoxTree::BoxTree(const std::vector<Point<3>>& points)
    : size_(size_of(points)), leaves_(leaves_for(size_)), boxes_(2 * leaves_) {
  for (Index item = 0; item < size_; ++item) {
    for (const Index k : {item, std::min(item + 1, size_ - 1)}) {
      boxes_[leaves_ + (item / leaf_size)].add({points[k], points[k]});
    }
  }
  for (Index node = (2 * leaves_) - 1; node > 1; --node) boxes_[node / 2].add(boxes_[node]);
}

void BoxTree::arrange(std::vector<Point<3>>& points, IndexList& values) {
  const Index size = size_of(points);
  IndexList order = numbers_below(size);
  for (Index width = leaves_for(size) * leaf_size; width > leaf_size; width /= 2) {
    for (Index first = 0; first + (width / 2) < size; first += width) {
      const auto begin = order.begin() + first;
      const auto end = order.begin() + std::min(first + width, size);
      Box box;
      std::for_each(begin, end, [&](Index k) { box.add({points[k], points[k]}); });
      Index axis = 0;
      (box.high - box.low).maxCoeff(&axis);
      std::nth_element(begin, begin + (width / 2), end, [&](Index a, Index b) {
        return std::pair(points[a][axis], a) < std::pair(points[b][axis], b);
      });
    }
  }
  const std::vector<Point<3>> scattered = points;
  for (Index k = 0; k < size; ++k) points[k] = scattered[order[k]];
  values = pick(values, order);
}

}  // namespace trajkit::deviations
