#pragma once

#include <string_view>

namespace trajkit::motion {

/// The content of models/shipped.weights.
std::string_view shipped_embedding();

/// The content of models/judge.weights.
std::string_view shipped_judge();

}  // namespace trajkit::motion
