// A file of each format version opens, and gives what it gave when it was written.
// Usage: stored_test FIXTURES. The files in that folder never change; a new version adds one.

#include <filesystem>
#include <numeric>
#include <string>

#include "expect.hpp"
#include "scenes.hpp"

namespace {

using namespace trajkit;

std::filesystem::path fixtures;

/// The version that follows the signature in the bytes of a new file.
int version_in(const std::string& bytes) { return bytes[bytes.find('\n') + 1]; }

void every_version_of_the_weights_gives_its_features() {
  // The first four numbers of the first track's own feature, and of the last one's.
  const motion::FloatMatrix expected{{0.00022F, 0.28431F, 0.00471F, -0.03187F},
                                     {0.02423F, 0.27789F, 0.00853F, -0.05318F}};
  for (int version = 1; version <= version_in(motion::Model::shipped().bytes()); ++version) {
    const auto model =
        motion::Model::load(fixtures / ("model-" + std::to_string(version) + ".weights"));
    const motion::FloatMatrix features = embed(two_motions(40, 20), model);
    const motion::FloatMatrix own = features.rightCols(64).rowwise().normalized();
    expect(features.cols() == (version == 1 ? 64 : 96), "version 1 has no scene network");
    expect(own({0, 39}, Eigen::seqN(0, 4)).isApprox(expected, 1e-3F), "the features are the same");
    expect(motion::segment(two_motions(40, 20), {{}, 0, motion::Method::hybrid, model})
                   .labels.maxCoeff() == 1,
           "it finds both motions");
  }
}

void every_version_of_the_index_finds_what_cdist_does() {
  std::string newest;
  RouteIndex(waves(1, 0)).write([&](std::string_view bytes) { newest += bytes; });
  expect(version_in(newest) > 0, "there is a version");
  for (int version = 1; version <= version_in(newest); ++version) {
    const RouteIndex index =
        RouteIndex::open(fixtures / ("index-" + std::to_string(version) + ".tki"));
    expect(index.size() == 40 && index.step() == 100 && index.has_times(),
           "the metadata are the same");
    Indices all(40);
    std::iota(all.begin(), all.end(), 0);
    const Trajectories routes = index.take({all.data(), 40});
    const Matrix distances = cdist(routes, routes);
    const Neighbours found = index.graph({1});
    for (Index i = 0; i < 40; ++i) {
      expect(found.distances[i] == distances(i, found.indices[i]) &&
                 (distances.row(i).array() < found.distances[i]).count() <= 1,
             "only a route itself is nearer than its neighbour");
    }
    expect(index.take_given({all.data(), 40}).has_value() == (version > 1),
           "from version 2 on, it has the routes as they were given");
  }
}

/// It was saved by Python, from a shuttle between x = 0 and x = 6000 by way of two corners.
void every_version_of_the_model_assigns_a_leg() {
  const Routes opened = open_routes(fixtures / "model-1.routes");
  const Trajectories trip({Matrix{{6000, 0}, {4000, -200}, {2000, 300}, {0, 0}}});
  const Routes found = assign(opened.model, trip);
  expect(opened.routes.size() == 2 && opened.routes[0].legs == 4 && opened.profiles, "its tables");
  expect(found.legs.size() == 1 && found.legs[0].route >= 0, "the leg has a route");
  expect(std::abs(opened.places[opened.routes[found.legs[0].route].from].x - 6000) < 20,
         "its start");
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) return 2;
  fixtures = arguments[1];
  return run_tests({every_version_of_the_weights_gives_its_features,
                    every_version_of_the_index_finds_what_cdist_does,
                    every_version_of_the_model_assigns_a_leg});
}
