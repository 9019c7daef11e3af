#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "trajkit/find_routes.hpp"

namespace trajkit {

// What `find_routes` has learnt is used on new logs, and kept in a file. In these calls the logs
// must be in the frame of the first ones, and `options` may set only `drop_jumps`, `second` and
// `vehicles`. The rest is the model's.

/// The legs of new logs, cut as the first ones were, with the numbers of the model's routes and
/// places. A leg that fits no route gets -1. Each log is judged by itself. The result has a row for
/// every route and place of the model, with the figures of the new legs.
Routes assign(const RouteModel& model, const Trajectories& logs, const RouteOptions& options = {},
              const Execution& execution = {});

/// The same, but legs that fit no route may form new ones, as may those that earlier calls left
/// over. New routes and places are numbered after the old, and the result's `model` has them all.
Routes update(const RouteModel& model, const Trajectories& logs, const RouteOptions& options = {},
              const Execution& execution = {});

/// A row for each trip, with the likeliest route first. Where there are fewer, the rest is -1 and
/// 0.
struct Candidates {
  Eigen::Matrix<Index, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor | Eigen::DontAlign> routes;
  /// What a row lacks of 1 is the chance of any other route, or of none.
  Matrix chances;
};

/// The `k` routes that each unfinished trip is likeliest to be on. Of a trip that has several legs,
/// the last counts.
Candidates candidates(const RouteModel& model, const Trajectories& trips, Index k = 3,
                      const RouteOptions& options = {}, const Execution& execution = {});

/// The bytes of a file with the model, and the tables of routes, places and flows. It holds no legs
/// and no stays. docs/reference/stored-formats.md describes it.
std::string to_bytes(const Routes& routes);

/// Throws `std::invalid_argument`, with `name` and the cause, if the bytes are damaged, of another
/// kind, or of a newer version.
Routes parse_routes(std::string_view bytes, const std::string& name);

/// The file appears whole or not at all. Both throw `std::system_error` if the system refuses.
void save_routes(const Routes& routes, const std::filesystem::path& path);
Routes open_routes(const std::filesystem::path& path);

}  // namespace trajkit
