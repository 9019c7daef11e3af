#include <exception>
#include <sstream>
#include <stdexcept>

#include "jobs.hpp"

namespace {

Rows read_rows(const std::string& header) {
  std::string line;
  if (!std::getline(std::cin, line) || line != header) {
    throw std::invalid_argument("the input must start with the line " + header);
  }
  Rows rows;
  while (std::getline(std::cin, line)) {
    std::istringstream cells(line);
    std::vector<std::string>& row = rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, ',');) row.push_back(cell);
    if (row.size() != 5) throw std::invalid_argument("this line does not have five cells: " + line);
  }
  return rows;
}

}  // namespace

int main(int count, char** arguments) try {
  const std::string job = count > 1 ? arguments[1] : "";
  if (job == "routes") {
    compare_routes(read_rows("voyage,mmsi,time,lon,lat"));
  } else if (job == "clusters") {
    cluster_logs(read_rows("voyage,mmsi,time,lon,lat"));
  } else if (job == "motion") {
    segment_tracks(read_rows("track,frame,x,y,label"), count > 2 ? arguments[2] : nullptr);
  } else {
    throw std::invalid_argument(
        "usage: my_tool routes|clusters < voyages.csv, or my_tool motion [LIBTORCH] < tracks.csv");
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
