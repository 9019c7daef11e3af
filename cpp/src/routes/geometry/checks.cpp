#include "routes/geometry/checks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/parallel_for.hpp"
#include "routes/measures/classical.hpp"
#include "trajkit/errors.hpp"

namespace trajkit {
namespace {

// Within these, a cost times the penalties cannot overflow.
constexpr double max_alignment_weight = 1e6;
constexpr double max_length_exponent = 10;

void check_penalty(const char* name, double value, double limit, Metric metric) {
  require(value >= 0 && value <= limit, name, " is ", value, "; it must be from 0 to ", limit);
  require(value == 1 || metric == Metric::pbmed, name, " is ", value,
          ", but only pbmed has that penalty");
}

void check_window(double window) {
  require(std::isfinite(window) && window >= 0 && (window <= 1 || window == std::floor(window)),
          "window is ", window, "; it must be a whole number of points, or a share from 0 to 1");
}

void check_epsilon(double epsilon, Metric metric) {
  const bool strict = has_trait(metric, kernels::excludes_epsilon);
  require((strict ? epsilon > 0 : epsilon >= 0) && epsilon <= max_coordinate, "epsilon is ",
          epsilon, "; it must be ", strict ? "above 0" : "0 or more", ", and at most 1e50");
}

/// The measures with a trait, and then the verb that suits their number: "dtw and lcss have ".
std::string those_with(kernels::Trait trait, const char* singular, const char* plural) {
  const std::vector<std::string_view> names = classical_names(trait);
  std::string listed;
  for (const std::string_view name : names) {
    listed.append(listed.empty() ? "" : name == names.back() ? " and " : ", ").append(name);
  }
  return listed + " " + (names.size() == 1 ? singular : plural) + " ";
}

void check_classical_options(const Measure& measure) {
  const Metric metric = measure.metric;
  const auto check = [&](bool is_set, kernels::Trait trait, const char* option) {
    if (is_set && !has_trait(metric, trait)) {
      throw std::invalid_argument("only " + those_with(trait, "has", "have") + option);
    }
  };
  check(measure.window.has_value(), kernels::takes_window, "a window");
  check(measure.normalize, kernels::takes_normalize, "the option normalize");
  check(measure.epsilon.has_value(), kernels::needs_epsilon, "an epsilon");
  check(measure.per_axis, kernels::needs_epsilon, "the option per_axis");
  check(measure.gap.has_value(), kernels::takes_gap, "a gap");
  if (!measure.epsilon && has_trait(metric, kernels::needs_epsilon)) {
    throw std::invalid_argument(
        those_with(kernels::needs_epsilon, "needs", "need") +
        "epsilon: the distance within which two points match, in metres for lon/lat");
  }
  if (measure.window) check_window(*measure.window);
  if (measure.epsilon) check_epsilon(*measure.epsilon, metric);
}

std::string space_of(const Trajectories& set) {
  if (set.frame() == Frame::lonlat) return "lon/lat";
  if (set.frame() == Frame::lonlat_elevation) return "lon/lat with elevation";
  return "planar " + std::to_string(set.dimensions()) + "-D";
}

}  // namespace

void check_positive(const char* name, std::optional<double> value) {
  if (!value) return;
  require(*value > 0 && std::isfinite(*value), name, " is ", *value,
          "; it must be positive and finite");
}

void check_step(double step) {
  check_positive("step", step);
  require(step >= 1 / max_coordinate, "step is ", step, ", below the limit of 1e-50");
}

void check_same_step(double a, double b) {
  require(a == b, "two different steps, ", a, " and ", b,
          ": values are comparable only at one step, so resample the original trajectories at one");
}

void check_measure(const Measure& measure) {
  check_penalty("alignment_weight", measure.alignment_weight, max_alignment_weight, measure.metric);
  check_penalty("length_exponent", measure.length_exponent, max_length_exponent, measure.metric);
  check_classical_options(measure);
  if (const auto* step = std::get_if<double>(&measure.step)) check_step(*step);
}

void check_indexed(const Measure& measure) {
  require(!is_classical(measure.metric),
          "an index is for pbmed, bmed and cbmed; cdist has the other measures");
  check_measure(measure);
}

void check_fits(const Measure& measure, const Trajectories& set) {
  if (set.size() == 0) return;
  const bool planar = set.frame() == Frame::planar;
  require(planar || !measure.per_axis,
          "per_axis is for planar points; lon/lat ones match by distance");
  require(measure.gap || planar || !has_trait(measure.metric, kernels::takes_gap),
          name_of(measure.metric),
          " on lon/lat needs gap: a (lon, lat) point, such as the middle of the area");
  if (!measure.gap) return;
  const std::vector<double>& gap = *measure.gap;
  const std::size_t wanted = set.frame() == Frame::lonlat ? 2 : set.dimensions();
  require(gap.size() == wanted, "gap has ", gap.size(), " coordinates, but ", space_of(set),
          " points have ", wanted);
  require(
      std::all_of(gap.begin(), gap.end(), [](double x) { return std::abs(x) <= max_coordinate; }),
      "gap must be finite, with no coordinate above 1e50 in size");
  require(planar || (std::abs(gap[0]) <= 360 && std::abs(gap[1]) <= 90),
          "gap must be a longitude from -360 to 360 and then a latitude from -90 to 90");
}

void check_counts(const Measure& measure, const Trajectories& a, const Trajectories& b) {
  if (!has_trait(measure.metric, kernels::needs_equal_counts) || a.size() == 0 || b.size() == 0)
    return;
  for (const Trajectories* set : {&a, &b}) {
    for (Index i = 0; i < set->size(); ++i) {
      require(set->count(i) == a.count(0), name_of(measure.metric),
              " needs equally many points in all trajectories, but one has ", a.count(0),
              " and another ", set->count(i), "; pbmed and dtw take any lengths");
    }
  }
}

void check_same_space(const Trajectories& a, const Trajectories& b, const char* a_is,
                      const char* b_is) {
  if (a.frame() == b.frame() && a.dimensions() == b.dimensions()) return;
  const std::string a_space = space_of(a), b_space = space_of(b);
  require(a_space == b_space, a_is, a_space, " and ", b_is, b_space,
          "; both must have the same frame and dimensions");
}

void check_comparable(const Trajectories& a, const Trajectories& b) {
  if (a.size() > 0 && b.size() > 0)
    check_same_space(a, b, "the first argument is ", "the second is ");
  const auto a_step = a.step();
  const auto b_step = b.step();
  if (a_step && b_step) check_same_step(*a_step, *b_step);
}

void check_time_order(const Trajectories& set, const Execution& execution) {
  const VectorView times = set.times();
  run_serially("checking", execution, [&](Checkpoint& checkpoint) {
    for (Index i = 0; set.has_times() && i < set.size(); ++i) {
      double latest = -std::numeric_limits<double>::infinity();
      for (Index row = set.offsets()[i]; row < set.offsets()[i + 1]; ++row) {
        if (times[row] < latest) {
          throw InvalidTrajectory(i, message("its time goes back at point ", row - set.offsets()[i],
                                             "; sort its fixes by time"));
        }
        if (!std::isnan(times[row])) latest = times[row];
        checkpoint.spend(1);
      }
    }
  });
}

}  // namespace trajkit
