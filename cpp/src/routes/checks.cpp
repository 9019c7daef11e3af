#include "routes/checks.hpp"

#include <cmath>
#include <stdexcept>
#include <string>

#include "text.hpp"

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

std::string space_of(const Trajectories& set) {
  if (set.frame() == Frame::lonlat) return "lon/lat";
  if (set.frame() == Frame::lonlat_elevation) return "lon/lat with elevation";
  return "planar " + std::to_string(set.dimensions()) + "-D";
}

}  // namespace

void check_step(double step) {
  if (!std::isfinite(step) || step <= 0) {
    throw std::invalid_argument("step is " + text(step) + "; it must be positive and finite");
  }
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
  if (const auto* step = std::get_if<double>(&measure.step)) check_step(*step);
}

void check_comparable(const Trajectories& a, const Trajectories& b) {
  if (a.size() > 0 && b.size() > 0 && space_of(a) != space_of(b)) {
    throw std::invalid_argument("the first argument is " + space_of(a) + " and the second is " +
                                space_of(b) + "; both must have the same frame and dimensions");
  }
  const auto a_step = a.step();
  const auto b_step = b.step();
  if (a_step && b_step) check_same_step(*a_step, *b_step);
}

}  // namespace trajkit
