#include <algorithm>

#include "core/text.hpp"
#include "routes/deviations/comparison.hpp"
#include "routes/geometry/each_trajectory.hpp"

namespace trajkit {
namespace deviations {
namespace {

// A detour may have been cut into so many legs.
constexpr Index max_pieces = 3;
// One leg goes on in the next if the halt between them lasts at most this share of their time.
constexpr double max_halt_share = 0.2;

/// Leg i goes on in the next with hardly a halt, at a spot where no other leg comes.
bool goes_on(const Trajectories& legs, const Indices& sources, const Comparison& comparison,
             Index i) {
  if (i + 1 >= sources.size() || sources[i] != sources[i + 1]) return false;
  if (!comparison.is_remote(cartesian_point(legs[i + 1], 0, legs.frame()))) return false;
  if (!legs.has_times()) return true;
  const auto time_at = [&](Index leg, Index shift) {
    return legs.times()[legs.offsets()[leg] + shift];
  };
  const double halt = time_at(i + 1, 0) - time_at(i + 1, -1);
  return !(halt > max_halt_share * (time_at(i + 2, -1) - time_at(i, 0)));
}

}  // namespace
}  // namespace deviations

std::vector<Deviation> find_deviations(const Trajectories& legs, const Indices& labels,
                                       const RouteProfiles& profiles,
                                       const DeviationOptions& options,
                                       const Execution& execution) {
  using namespace deviations;
  check_legs(legs, labels, profiles);
  require(options.sources.size() == 0 || options.sources.size() == legs.size(),
          "sources must have one entry for each leg, or none");
  if (legs.size() == 0) return {};
  require(labels.maxCoeff() < profiles.routes.rows(), "a label is ", labels.maxCoeff(),
          ", but the profiles have only ", profiles.routes.rows(), " routes");
  const Comparison comparison(profiles, options.are_learned, execution);
  const Converter converter(legs.frame(), legs.dimensions(), execution);
  const auto compare = [&](Index first, Index last, Index label, Checkpoint& checkpoint) {
    checkpoint.spend(200 * (legs.offsets()[last + 1] - legs.offsets()[first]));
    return comparison.of({legs, first, last, profiles.scale, converter}, label);
  };
  std::vector<Deviation> found(legs.size());
  each_trajectory("comparing legs", legs, 200, execution, [&](Index i, Checkpoint& checkpoint) {
    found[i] = compare(i, i, labels[i], checkpoint);
  });

  // For each leg, the oddest stretch that leaves in it and comes back in a later one.
  std::vector<Deviation> joined(legs.size());
  each_trajectory("joining legs", legs, 50, execution, [&](Index i, Checkpoint& checkpoint) {
    for (Index last = i + 1;
         last < i + max_pieces && goes_on(legs, options.sources, comparison, last - 1); ++last) {
      const Deviation whole = compare(i, last, -1, checkpoint);
      if (whole.left >= 0 && whole.left < legs.offsets()[last] &&
          whole.back >= legs.offsets()[i + 1] && !(whole.score <= joined[i].score)) {
        joined[i] = whole;
      }
    }
  });
  for (Index i = 0; i < legs.size(); ++i) {
    const Deviation& whole = joined[i];
    for (Index k = i; legs.offsets()[k] < whole.back; ++k) {
      if (legs.offsets()[k + 1] > whole.left + 1 && !(whole.score <= found[k].score)) {
        found[k] = whole;
      }
    }
  }
  return found;
}

}  // namespace trajkit
