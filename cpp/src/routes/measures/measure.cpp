#include "trajkit/measure.hpp"

#include <array>
#include <cmath>
#include <stdexcept>
#include <string>

#include "core/dispatch.hpp"
#include "routes/measures/classical.hpp"

namespace trajkit {
namespace {

using kernels::ClassicalMeasure;

#define TRAJKIT_NAME(name) #name,
/// By the value of `Metric`.
constexpr std::array names{"pbmed", "bmed", "cbmed", TRAJKIT_CLASSICAL_METRICS(TRAJKIT_NAME)};

#define TRAJKIT_LOOKUP(name) &kernel_for<kernels::table::name>,
constexpr std::array lookups{TRAJKIT_CLASSICAL_METRICS(TRAJKIT_LOOKUP)};

#define TRAJKIT_BASELINE(name) &kernels::table::name::baseline,
constexpr std::array baselines{TRAJKIT_CLASSICAL_METRICS(TRAJKIT_BASELINE)};

constexpr std::size_t first_classical = names.size() - lookups.size();

}  // namespace

Metric metric_named(std::string_view name) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) return static_cast<Metric>(i);
  }
  std::string known;
  for (const char* other : names) known.append(known.empty() ? "" : ", ").append(other);
  throw std::invalid_argument("metric is \"" + std::string(name) + "\"; it must be one of " +
                              known);
}

std::string_view name_of(Metric metric) { return names.at(static_cast<std::size_t>(metric)); }

const ClassicalMeasure& classical_measure(Metric metric, const Execution& execution) {
  return lookups.at(static_cast<std::size_t>(metric) - first_classical)(execution);
}

const ClassicalMeasure& classical_measure(Metric metric) {
  return *baselines.at(static_cast<std::size_t>(metric) - first_classical);
}

bool has_trait(Metric metric, kernels::Trait trait) {
  return is_classical(metric) && (classical_measure(metric).traits & trait) != 0;
}

std::vector<std::string_view> classical_names(unsigned traits) {
  std::vector<std::string_view> found;
  for (std::size_t i = 0; i < lookups.size(); ++i) {
    if ((baselines[i]->traits & traits) == traits) found.emplace_back(names[first_classical + i]);
  }
  return found;
}

kernels::Unit unit_of(Metric metric) {
  return is_classical(metric) ? classical_measure(metric).unit : kernels::Unit::length;
}

double per_point(const Measure& measure, double distance, kernels::Index count) {
  if (!is_classical(measure.metric) || measure.normalize) return distance;
  const kernels::Growth growth = classical_measure(measure.metric).growth;
  const auto points = static_cast<double>(count);
  if (growth == kernels::Growth::none) return distance;
  return distance / (growth == kernels::Growth::linear ? points : std::sqrt(points));
}

}  // namespace trajkit
