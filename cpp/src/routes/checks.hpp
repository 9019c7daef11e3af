#pragma once

#include "trajkit/measure.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

// Each throws `std::invalid_argument` if its rule is broken.

/// A step is a positive, finite number.
void check_step(double step);

/// Values are comparable only at one step.
void check_same_step(double a, double b);

/// The penalties are in range, and are changed only for the measure that has them.
void check_measure(const Measure& measure);

/// Two sets lie in one space, and do not have two different steps.
void check_comparable(const Trajectories& a, const Trajectories& b);

}  // namespace trajkit
