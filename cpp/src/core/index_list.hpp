#pragma once

#include <numeric>
#include <vector>

#include "core/order_statistics.hpp"

namespace trajkit {

/// The numbers of some trajectories, tracks, frames or groups.
using IndexList = std::vector<Index>;

template <class T>
Index size_of(const std::vector<T>& items) {
  return static_cast<Index>(items.size());
}

inline IndexList numbers_below(Index count) {
  IndexList numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

inline IndexList pick(const IndexList& all, const IndexList& places) {
  IndexList picked;
  picked.reserve(places.size());
  for (const Index place : places) picked.push_back(all[place]);
  return picked;
}

/// The places of the values from the largest down. Equal ones keep their order.
template <class T>
IndexList by_falling(const std::vector<T>& values) {
  IndexList order = numbers_below(size_of(values));
  std::sort(order.begin(), order.end(), [&](Index a, Index b) {
    return values[a] == values[b] ? a < b : values[a] > values[b];
  });
  return order;
}

/// The places that hold each label from 0. Those with -1 are left out.
inline std::vector<IndexList> members_of(const Eigen::Ref<const Indices>& labels) {
  std::vector<IndexList> groups(labels.maxCoeff() + 1);
  for (Index i = 0; i < labels.size(); ++i) {
    if (labels[i] >= 0) groups[labels[i]].push_back(i);
  }
  return groups;
}

inline float median(Eigen::VectorXf values) { return value_at_rank(values, values.size() / 2); }

}  // namespace trajkit
