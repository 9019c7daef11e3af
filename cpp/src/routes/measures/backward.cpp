#include "routes/measures/backward.hpp"

#include <vector>

#include "routes/geometry/storage.hpp"
#include "routes/measures/classical.hpp"
#include "routes/preprocess/resample.hpp"

namespace trajkit {

Trajectories resample_backward(const Trajectories& given, const Trajectories& forward,
                               Metric metric, const Execution& execution) {
  Trajectories backward =
      resample_to_compare(reverse_each(given, execution), forward.step().value_or(0), execution);
  // One point would match all that pass it.
  const auto is_usable = [&](Index i) {
    return backward.count(i) == forward.count(i) ||
           (backward.count(i) > 1 && !has_trait(metric, kernels::needs_equal_counts));
  };
  Index usable = 0;
  while (usable < given.size() && is_usable(usable)) ++usable;
  if (usable == given.size()) return backward;
  const Trajectories reversed = reverse_each(forward, execution);
  return gather(backward, given.size(), execution,
                [&](Index i) { return Member{is_usable(i) ? backward : reversed, i}; });
}

std::optional<Trajectories> backward_for(const Measure& measure, const Trajectories& given,
                                         const Trajectories& forward, const Execution& execution) {
  if (!measure.either_direction || given.step() || !forward.step()) return std::nullopt;
  return resample_backward(given, forward, measure.metric, execution);
}

}  // namespace trajkit
