#pragma once

#include <string_view>

namespace trajkit::motion {

/// The content of models/shipped.weights.
std::string_view shipped_embedding();

/// The content of models/classifiers.weights.
std::string_view shipped_classifiers();

}  // namespace trajkit::motion
