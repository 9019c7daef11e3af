#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "expect.hpp"
#include "trajkit/trajkit.hpp"

using namespace trajkit;

namespace {

std::vector<Index> listed(const Indices& values) { return {values.begin(), values.end()}; }

Matrix line(double y, double length = 500) { return Matrix{{0, y}, {length, y}}; }

/// Two lanes of one road, another road, an odd route, and one that is too short.
Trajectories two_roads() {
  std::vector<Matrix> routes;
  for (const double y :
       {0.0, 0.1, 0.2, 0.3, 0.4, 8.0, 8.1, 8.2, 8.3, 900.0, 901.0, 902.0, 4000.0}) {
    routes.push_back(line(y));
  }
  routes.push_back(line(0, 1));
  return Trajectories(routes);
}

const Measure at_step{Metric::pbmed, 20.0};

void lanes_roads_and_odd_routes_are_told_apart() {
  const Clustering found = cluster(two_roads(), {std::nullopt, at_step});
  expect(listed(found.labels) == std::vector<Index>{0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, -1, -1},
         "the labels");
  expect(found.medoids[0] == 2 && found.medoids[2] == 10, "the medoids");
  expect(listed(found.roads) == std::vector<Index>{0, 0, 2}, "the lanes share a road");
  expect(found.too_short == 1 && found.step == 20, "the step, and what it left out");
  expect(found.outlier_scores[12] > 10 && std::isinf(found.outlier_scores[13]), "the scores");
}

void new_routes_are_assigned() {
  const ClusterOptions options{std::nullopt, at_step};
  const Clustering found = cluster(two_roads(), options);
  const ClusterAssigner assigner(two_roads(), options, found);
  const Trajectories others({line(7, 470), line(905), line(2000), line(0, 1)});
  expect(listed(assigner.assign(others)) == std::vector<Index>{1, 2, -1, -1}, "their labels");
  expect(throws<std::invalid_argument>("not that of",
                                       [&] { ClusterAssigner(others, options, found); }),
         "another set is refused");
}

void another_method_gets_the_routes_that_are_not_odd() {
  ClusterOptions options{std::nullopt, at_step};
  options.method = [](const Matrix& distances, const Indices&, std::optional<Index>) {
    expect(distances.rows() == 12 && std::abs(distances.maxCoeff() - 902) < 1e-9, "their matrix");
    return Indices((distances.col(0).array() > 100).cast<Index>());
  };
  expect(listed(cluster(two_roads(), options).labels) ==
             std::vector<Index>{0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, -1, -1},
         "its labels");
  options.method = [](const Matrix&, const Indices&, std::optional<Index>) { return Indices(); };
  expect(throws<std::invalid_argument>("must give each", [&] { cluster(two_roads(), options); }),
         "too few labels are refused");
}

/// On a tiny grid, routes stand still, turn back, repeat each other and tie.
void any_count_is_met_on_degenerate_routes() {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 40; ++round) {
    std::vector<Matrix> routes(2 + (random() % 20));
    for (Matrix& route : routes) {
      route.resize(2 + static_cast<Index>(random() % 6), 2 + (round % 2));
      for (double& value : route.reshaped()) value = static_cast<double>(random() % 3);
    }
    const Trajectories set(routes);
    ClusterOptions options;
    options.measure.metric = round % 5 == 4 ? Metric::dtw : Metric::pbmed;
    options.measure.step = round % 3 == 0 ? Step(NoStep{}) : Step(0.7);
    options.measure.either_direction = round % 4 == 0;
    const Index usable = set.size() - cluster(set, options).too_short;
    options.n_clusters = 1 + static_cast<Index>(random() % usable);
    const Clustering found = cluster(set, options);
    expect(found.medoids.size() == options.n_clusters, "the count");
    expect((found.labels.array() >= 0).count() == usable, "all have a label");
    expect(!found.outlier_scores.hasNaN(), "all have a score");
  }
}

}  // namespace

int main() {
  return run_tests({lanes_roads_and_odd_routes_are_told_apart, new_routes_are_assigned,
                    another_method_gets_the_routes_that_are_not_odd,
                    any_count_is_met_on_degenerate_routes});
}
