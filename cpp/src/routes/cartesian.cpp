#include "routes/cartesian.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "memory.hpp"
#include "routes/storage.hpp"

namespace trajkit {

Trajectories to_cartesian(const Trajectories& set, const Execution& execution) {
  if (set.frame() == Frame::planar) return set;
  std::vector<Index> all(set.size());
  std::iota(all.begin(), all.end(), 0);
  return to_cartesian(set, all, execution);
}

Trajectories to_cartesian(const Trajectories& set, const std::vector<Index>& chosen,
                          const Execution& execution) {
  const bool planar = set.frame() == Frame::planar;
  const auto size = static_cast<Index>(chosen.size());
  Storage copy{{}, Indices::Zero(size + 1), {}};
  for (Index i = 0; i < size; ++i) copy.offsets[i + 1] = copy.offsets[i] + set.count(chosen[i]);
  copy.points = allocate_points(copy.offsets[size], planar ? set.dimensions() : 3);
  copy.fill_rows("converting", planar ? 5 : 50, execution, [&](Index i, Index k, double* to) {
    std::copy_n(cartesian_point(set[chosen[i]], k, set.frame()).data(), copy.points.cols(), to);
  });
  return std::move(copy).finish(Frame::planar, set.step());
}

}  // namespace trajkit
