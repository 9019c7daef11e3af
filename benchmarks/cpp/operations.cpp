#include <filesystem>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness.hpp"
#include "routes.hpp"
#include "tracks.hpp"
#include "trajkit/trajkit.hpp"

namespace {

using namespace trajkit;
using Call = std::function<void()>;

constexpr const char* usage = R"(bench_operations OPERATION.tki | OPERATION.npy

Times the operation that the file is named after, for benchmarks/entry_points.py. Queries are read
from queries.tki beside it.)";

constexpr double step = 100;

Call on_tracks(const std::string& name, const Matrix& tracks) {
  const motion::Model model = motion::Model::shipped();
  const std::map<std::string, Call> calls{
      {"motion_segment", [=] { motion::segment(tracks); }},
      {"motion_embed", [=] { motion::embed(tracks, model); }},
      {"motion_complete",
       [=] { motion::complete(tracks, motion::segment(tracks).labels, model); }}};
  return calls.at(name);
}

Call on_index(const std::string& name, const RouteIndex& index, const Trajectories& queries) {
  const std::map<std::string, Call> calls{
      {"query", [=] { static_cast<void>(index.query(queries, 10)); }},
      {"within", [=] { static_cast<void>(index.within(queries, 100)); }},
      {"find", [=] { static_cast<void>(index.find(queries, 30)); }},
      {"graph", [=] { static_cast<void>(index.graph({10})); }}};
  return calls.at(name);
}

Call on_model(const std::string& name, const Trajectories& logs) {
  const Routes found = find_routes(logs);
  const std::map<std::string, Call> calls{
      {"assign", [=] { assign(found.model, logs); }},
      {"update", [=] { update(found.model, logs); }},
      {"candidates", [=, legs = legs_of(logs, found)] { candidates(found.model, legs); }}};
  return calls.at(name);
}

Call on_routes(const std::string& name, const Trajectories& set, const Trajectories& queries) {
  if (name == "query" || name == "within" || name == "find" || name == "graph")
    return on_index(name, RouteIndex(set, step), queries);
  if (name == "assign" || name == "update" || name == "candidates") return on_model(name, set);
  const Trajectories a = harness::pick(set, [](Index i) { return i == 0; });
  const Trajectories b = harness::pick(set, [](Index i) { return i == 1; });
  std::vector<Matrix> arrays;
  for (Index i = 0; name == "Trajectories" && i < set.size(); ++i) arrays.emplace_back(set[i]);
  const std::map<std::string, Call> calls{
      {"Trajectories", [=] { static_cast<void>(Trajectories(arrays)); }},
      {"split", [=] { split(set); }},
      {"suggest_step", [=] { suggest_step(set); }},
      {"resample", [=] { resample(set, step); }},
      {"pdist", [=] { pdist(set, {Metric::pbmed, step}); }},
      {"pdist_dtw", [=] { pdist(set, {Metric::dtw}); }},
      {"cdist", [=] { cdist(queries, set, {Metric::pbmed, step}); }},
      {"Index", [=] { static_cast<void>(RouteIndex(set, step)); }},
      {"cluster", [=] { cluster(set); }},
      {"find_corridors", [=] { find_corridors(set); }},
      {"find_routes", [=] { find_routes(set); }},
      {"distance", [=] { distance(a, b, {Metric::bmed, 1.0}); }},
      {"match", [=] { match(a, b, {Metric::bmed, 1.0}); }},
      {"shared_parts", [=] { shared_parts(a, b, 2); }}};
  return calls.at(name);
}

void add_job(const std::string& name, const std::optional<std::string>& file) {
  if (!file) throw std::invalid_argument("name a file; see --help");
  const std::filesystem::path path = *file;
  harness::add(name, "all_threads", 1,
               path.extension() == ".npy"
                   ? on_tracks(name, harness::read_tracks(path))
                   : on_routes(name, harness::routes(file, 0),
                               harness::routes(path.parent_path() / "queries.tki", 0)));
}

}  // namespace

int main(int count, char** arguments) { return harness::run(count, arguments, usage, add_job); }
