#include <ctime>
#include <iomanip>
#include <map>
#include <sstream>
#include <stdexcept>
#include <trajkit/trajkit.hpp>

#include "jobs.hpp"

namespace {

double seconds_since_1970(const std::string& text) {
  std::tm time{};
  if (!(std::istringstream(text) >> std::get_time(&time, "%Y-%m-%d %H:%M:%S"))) {
    throw std::invalid_argument("this is no time: " + text);
  }
  return static_cast<double>(timegm(&time));
}

}  // namespace

void cluster_logs(const Rows& rows) {
  using namespace trajkit;

  // A table with a row for each fix. Ships are numbered as they first appear.
  const auto count = static_cast<Index>(rows.size());
  std::map<std::string, std::int32_t> numbers;
  std::vector<std::int32_t> ships;
  Matrix positions(count, 2);
  Vector seconds(count);
  for (Index i = 0; i < count; ++i) {
    ships.push_back(numbers.emplace(rows[i][1], numbers.size()).first->second);
    seconds[i] = seconds_since_1970(rows[i][2]);
    positions.row(i) << std::stod(rows[i][3]), std::stod(rows[i][4]);
  }

  // Each ship's log, in the order of time.
  const auto size = static_cast<Index>(numbers.size());
  const FixOrder order = order_fixes({ships.data(), count}, size, {seconds.data(), count});
  const Matrix points = positions(order.rows, Eigen::indexing::all);
  const Vector times = seconds(order.rows);
  const Trajectories logs(
      {points.data(), order.offsets.data(), times.data(), size, 2, Frame::lonlat});

  const Routes routes = find_routes(logs);
  std::vector<Index> labels;
  std::vector<double> durations;
  labels.reserve(routes.legs.size());
  durations.reserve(routes.routes.size());
  for (const Routes::Leg& leg : routes.legs) labels.push_back(leg.route);
  for (const Routes::Route& route : routes.routes) durations.push_back(route.median_duration);
  print("route of each leg", labels);
  print("median duration of each route", durations);

  const Trajectories trips = split(logs).trips;
  const Clustering found = cluster(trips);
  print("fixes of each trip",
        Indices(trips.offsets().tail(trips.size()) - trips.offsets().head(trips.size())));
  print("clusters", found.labels);
  print("medoids", found.medoids);
  print("outlier scores", found.outlier_scores);
}
