// The weights that are built in. The build writes each file as a string literal.

#include "motion/shipped.hpp"

namespace trajkit::motion {

using namespace std::string_view_literals;

std::string_view shipped_embedding() {
  return
#include "shipped_weights.inc"
      ""sv;
}

std::string_view shipped_classifiers() {
  return
#include "classifier_weights.inc"
      ""sv;
}

}  // namespace trajkit::motion
