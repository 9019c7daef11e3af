#include <utility>

#include "bindings.hpp"
#include "routes/geometry/storage.hpp"

namespace trajkit {
namespace {

template <class Row>
py::array_t<Row> as_table(const std::vector<Row>& rows) {
  return py::array_t<Row>(static_cast<py::ssize_t>(rows.size()), rows.data());
}

void register_rows() {
  PYBIND11_NUMPY_DTYPE(Routes::Leg, source, first, last, route, from, to, length, cut_short);
  PYBIND11_NUMPY_DTYPE(Routes::Route, from, to, legs, vehicles, typical_leg, length,
                       median_duration, p90_duration, first_seen, last_seen);
  PYBIND11_NUMPY_DTYPE(Routes::Place, x, y, radius, departures, arrivals);
  PYBIND11_NUMPY_DTYPE(Routes::Stay, source, place, x, y, start, end);
  PYBIND11_NUMPY_DTYPE(Routes::Flow, from, to, route, legs, share);
}

/// The logs are the points of `set`, cut at these of its offsets.
py::dict route_fields(const Trajectories& set, Indices offsets, const RouteOptions& options,
                      const Execution& execution) {
  const Trajectories logs = Storage::with_offsets(set, std::move(offsets));
  Routes found = without_gil([&] { return find_routes(logs, options, execution); });
  return py::dict(
      "trips"_a = found.trips, "rows"_a = std::move(found.rows), "legs"_a = as_table(found.legs),
      "routes"_a = as_table(found.routes), "places"_a = as_table(found.places),
      "stays"_a = as_table(found.stays), "flows"_a = as_table(found.flows), "scale"_a = found.scale,
      "left_out"_a = py::dict("still"_a = found.still_logs, "one_fix"_a = found.one_fix_logs,
                              "wild"_a = found.wild_fixes));
}

}  // namespace

void bind_legs(py::module_& module) {
  register_rows();
  using Number = std::optional<double>;
  py::class_<RouteOptions>(module, "RouteOptions")
      .def(py::init<std::optional<Trajectories>, Number, Number, Number, std::vector<Index>>(),
           py::keep_alive<1, 2>());
  module.def("find_routes", &route_fields);
}

}  // namespace trajkit
