#include "routes/measures/prepare.hpp"

#include <utility>

#include "core/memory.hpp"
#include "routes/geometry/checks.hpp"
#include "routes/geometry/storage.hpp"
#include "routes/measures/classical.hpp"
#include "routes/preprocess/resample.hpp"
#include "trajkit/suggest_step.hpp"
namespace trajkit {
namespace {

template <class Suggest>
std::optional<double> choose_step(const Trajectories& a, const Trajectories& b,
                                  const Measure& measure, Suggest suggest) {
  check_measure(measure);
  check_comparable(a, b);
  check_fits(measure, a.size() > 0 ? a : b);
  if (const auto* step = std::get_if<double>(&measure.step)) return *step;
  if (std::holds_alternative<NoStep>(measure.step) || is_classical(measure.metric))
    return std::nullopt;
  if (a.step()) return a.step();
  return b.step() ? b.step() : suggest();
}

Trajectories at_step(const Trajectories& set, std::optional<double> step,
                     const Execution& execution) {
  return step ? resample_to_compare(set, *step, execution) : set;
}

Prepared both_at(const Trajectories& a, const Trajectories& b, std::optional<double> step,
                 const Measure& measure, const Execution& execution) {
  Prepared sets{at_step(a, step, execution), at_step(b, step, execution), step, {}, {}};
  check_counts(measure, sets.a, sets.b);
  sets.backward_a = backward_for(measure, a, sets.a, execution);
  sets.backward_b = backward_for(measure, b, sets.b, execution);
  return sets;
}

/// A set of two. Lon/lat may differ in a third column that is not measured; it is left out.
Trajectories join(const Trajectories& a, const Trajectories& b, const Execution& execution) {
  const Index columns = std::min(a.dimensions(), b.dimensions());
  Storage both{allocate_points(a.count() + b.count(), columns), Indices(3), {}};
  both.offsets << 0, a.count(), a.count() + b.count();
  both.fill_rows("converting", 5, execution, [&](Index i, Index k, double* to) {
    std::copy_n((i == 0 ? a : b)[0].row(k).data(), columns, to);
  });
  return std::move(both).finish(a.frame(), std::nullopt);
}

}  // namespace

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

Prepared prepare(const Trajectories& set, const Measure& measure, const Execution& execution) {
  const auto step = choose_step(set, set, measure, [&] { return suggest_step(set, execution); });
  const Trajectories ready = at_step(set, step, execution);
  check_counts(measure, ready, ready);
  const auto backward = backward_for(measure, set, ready, execution);
  return {ready, ready, step, backward, backward};
}

Prepared prepare(const Trajectories& queries, const Trajectories& references,
                 const Measure& measure, const Execution& execution) {
  const auto step = choose_step(queries, references, measure,
                                [&] { return suggest_step(references, execution); });
  return both_at(queries, references, step, measure, execution);
}

Prepared prepare_pair(const Trajectories& a, const Trajectories& b, const Measure& measure,
                      const Execution& execution) {
  require(a.size() == 1 && b.size() == 1, "the arguments hold ", a.size(), " and ", b.size(),
          " trajectories; each must be one (cdist compares sets)");
  const auto step =
      choose_step(a, b, measure, [&] { return suggest_step(join(a, b, execution), execution); });
  return both_at(a, b, step, measure, execution);
}

}  // namespace trajkit
