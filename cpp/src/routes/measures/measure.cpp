#include "trajkit/measure.hpp"

#include <array>
#include <stdexcept>
#include <string>
#include <utility>

namespace trajkit {

Metric metric_named(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, Metric>, 11> metrics{{
      {"pbmed", Metric::pbmed},
      {"bmed", Metric::bmed},
      {"cbmed", Metric::cbmed},
      {"euclidean", Metric::euclidean},
      {"dtw", Metric::dtw},
      {"frechet", Metric::frechet},
      {"lcss", Metric::lcss},
      {"edr", Metric::edr},
      {"erp", Metric::erp},
      {"hausdorff", Metric::hausdorff},
      {"sspd", Metric::sspd},
  }};
  std::string known;
  for (const auto& [candidate, metric] : metrics) {
    if (candidate == name) return metric;
    known.append(known.empty() ? "" : ", ").append(candidate);
  }
  throw std::invalid_argument("metric is \"" + std::string(name) + "\"; it must be one of " +
                              known);
}

}  // namespace trajkit
