#pragma once

#include <iostream>
#include <string>
#include <vector>

/// The cells of each line of a file, without its header.
using Rows = std::vector<std::vector<std::string>>;

/// Rows are voyage, mmsi, time, lon, lat, in order.
void compare_routes(const Rows& rows);

/// The same rows in any order. They are taken as each ship's log, without its voyages.
void cluster_logs(const Rows& rows);

/// Rows are track, frame, x, y, label. `libtorch` is the path of that library, or null.
void segment_tracks(const Rows& rows, const char* libtorch);

/// A line with a name and some numbers, to their last digit.
template <class Numbers>
void print(const std::string& name, const Numbers& numbers) {
  std::cout.precision(17);
  std::cout << name << ':';
  for (const auto number : numbers) std::cout << ' ' << number;
  std::cout << '\n';
}
