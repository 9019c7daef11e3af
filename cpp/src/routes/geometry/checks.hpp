#pragma once

#include <optional>

#include "core/text.hpp"
#include "trajkit/measure.hpp"
#include "trajkit/trajectories.hpp"
namespace trajkit {

// Each throws `std::invalid_argument` if its rule is broken.

/// A value, if there is one, is positive and finite.
void check_positive(const char* name, std::optional<double> value);

/// A step is a positive, finite number.
void check_step(double step);

/// Values are comparable only at one step.
void check_same_step(double a, double b);

/// The options are in range, and are set only for a metric that has them.
void check_measure(const Measure& measure);

/// The same, and the metric is one that an index serves.
void check_indexed(const Measure& measure);

/// The options suit the set's frame and dimensions.
void check_fits(const Measure& measure, const Trajectories& set);

/// If the measure needs that, all trajectories have one count of points.
void check_counts(const Measure& measure, const Trajectories& a, const Trajectories& b);

/// Two sets lie in one space. The message names them with those words.
void check_same_space(const Trajectories& a, const Trajectories& b, const char* a_is,
                      const char* b_is);

/// Two sets lie in one space, and do not have two different steps.
void check_comparable(const Trajectories& a, const Trajectories& b);

/// No known time is before an earlier one. It throws `InvalidTrajectory`.
void check_time_order(const Trajectories& set, const Execution& execution);

}  // namespace trajkit
