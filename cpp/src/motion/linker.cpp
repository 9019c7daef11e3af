#include "motion/linker.hpp"

#include <algorithm>
#include <map>

namespace trajkit::motion {

// A group takes an old label if at least this share of its older tracks has had it.
constexpr double min_linked_share = 0.3;

IndexList Linker::have_moved(const Indices& ids) const {
  IndexList places;
  for (Index i = 0; i < ids.size(); ++i) {
    if (const auto known = last_.find(ids[i]); known != last_.end() && known->second > 0)
      places.push_back(i);
  }
  return places;
}

Indices Linker::link(const Indices& ids, const Indices& groups) {
  IndexList names(std::max<Index>(groups.maxCoeff() + 1, 1), 0);
  std::vector<double> older(names.size());
  std::map<std::pair<Index, Index>, double> overlaps;
  for (Index i = 0; i < ids.size(); ++i) {
    const auto known = last_.find(ids[i]);
    if (groups[i] <= 0 || known == last_.end()) continue;
    ++older[groups[i]];
    if (known->second > 0) ++overlaps[{groups[i], known->second}];
  }
  const auto is_taken = [&](Index label) {
    return std::find(names.begin(), names.end(), label) != names.end();
  };
  while (!overlaps.empty()) {
    const auto largest = std::max_element(overlaps.begin(), overlaps.end(),
                                          [](auto a, auto b) { return a.second < b.second; });
    const auto [group, label] = largest->first;
    const bool is_enough = limit_ || largest->second >= min_linked_share * older[group];
    if (is_enough && names[group] == 0 && !is_taken(label)) names[group] = label;
    overlaps.erase(largest);
  }
  for (Index group = 1; group < size_of(names); ++group) {
    if (names[group] > 0) continue;
    Index label = limit_ ? 1 : made_++;
    while (is_taken(label)) ++label;
    names[group] = label;
  }
  Indices labels = groups;
  std::unordered_map<Index, Index> remembered;
  for (Index i = 0; i < ids.size(); ++i) {
    if (groups[i] > 0) labels[i] = names[groups[i]];
    remembered[ids[i]] = groups[i] > 0 ? labels[i] : last_[ids[i]];
  }
  last_ = std::move(remembered);
  return labels;
}

}  // namespace trajkit::motion
