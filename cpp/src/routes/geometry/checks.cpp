#include "routes/geometry/checks.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "routes/measures/classical.hpp"

namespace trajkit {
namespace {

// Within these, a cost times the penalties cannot overflow.
constexpr double max_alignment_weight = 1e6;
constexpr double max_length_exponent = 10;

void check_penalty(const std::string& name, double value, double limit, Metric metric) {
  if (std::isnan(value) || value < 0 || value > limit) {
    throw std::invalid_argument(name + " is " + text(value) + "; it must be from 0 to " +
                                text(limit));
  }
  if (value != 1 && metric != Metric::pbmed) {
    throw std::invalid_argument(name + " is " + text(value) + ", but only pbmed has that penalty");
  }
}

void check_window(double window) {
  if (!std::isfinite(window) || window < 0 || (window > 1 && window != std::floor(window))) {
    throw std::invalid_argument("window is " + text(window) +
                                "; it must be a whole number of points, or a share from 0 to 1");
  }
}

void check_epsilon(double epsilon, Metric metric) {
  const bool strict = has_trait(metric, kernels::excludes_epsilon);
  if (std::isnan(epsilon) || epsilon < 0 || epsilon > max_coordinate || (strict && epsilon == 0)) {
    throw std::invalid_argument("epsilon is " + text(epsilon) + "; it must be " +
                                (strict ? "above 0" : "0 or more") + ", and at most 1e50");
  }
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

void require(bool holds, const char* message) {
  if (!holds) throw std::invalid_argument(message);
}

void check_positive(const char* name, std::optional<double> value) {
  if (value && (*value <= 0 || !std::isfinite(*value))) {
    throw std::invalid_argument(std::string(name) + " is " + text(*value) +
                                "; it must be positive and finite");
  }
}

void check_step(double step) {
  check_positive("step", step);
  if (step < 1 / max_coordinate) {
    throw std::invalid_argument("step is " + text(step) + ", below the limit of 1e-50");
  }
}

void check_same_step(double a, double b) {
  if (a != b) {
    throw std::invalid_argument("two different steps, " + text(a) + " and " + text(b) +
                                ": values are comparable only at one step, so resample the "
                                "original trajectories at one");
  }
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
  if (!measure.gap) {
    if (planar || !has_trait(measure.metric, kernels::takes_gap)) return;
    throw std::invalid_argument(
        name_of(measure.metric) +
        " on lon/lat needs gap: a (lon, lat) point, such as the middle of the area");
  }
  const std::vector<double>& gap = *measure.gap;
  const std::size_t wanted = set.frame() == Frame::lonlat ? 2 : set.dimensions();
  if (gap.size() != wanted) {
    throw std::invalid_argument("gap has " + std::to_string(gap.size()) + " coordinates, but " +
                                space_of(set) + " points have " + std::to_string(wanted));
  }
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
      if (set->count(i) == a.count(0)) continue;
      throw std::invalid_argument(
          name_of(measure.metric) + " needs equally many points in all trajectories, but one has " +
          std::to_string(a.count(0)) + " and another " + std::to_string(set->count(i)) +
          "; pbmed and dtw take any lengths");
    }
  }
}

void check_same_space(const Trajectories& a, const Trajectories& b, const char* a_is,
                      const char* b_is) {
  if (space_of(a) != space_of(b)) {
    throw std::invalid_argument(a_is + space_of(a) + " and " + b_is + space_of(b) +
                                "; both must have the same frame and dimensions");
  }
}

void check_comparable(const Trajectories& a, const Trajectories& b) {
  if (a.size() > 0 && b.size() > 0)
    check_same_space(a, b, "the first argument is ", "the second is ");
  const auto a_step = a.step();
  const auto b_step = b.step();
  if (a_step && b_step) check_same_step(*a_step, *b_step);
}

}  // namespace trajkit
