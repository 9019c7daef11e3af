#include <utility>

#include "bindings.hpp"
#include "routes/geometry/storage.hpp"
#include "routes/legs/summary.hpp"

namespace trajkit {
namespace {

void register_rows() {
  PYBIND11_NUMPY_DTYPE(Routes::Leg, source, first, last, vehicle, number, route, from, to, length,
                       start, end, cut_short);
  PYBIND11_NUMPY_DTYPE(Routes::Route, from, to, typical_leg, legs, vehicles, length,
                       median_duration, p90_duration, first_seen, last_seen);
  PYBIND11_NUMPY_DTYPE(Routes::Place, x, y, radius, departures, arrivals);
  PYBIND11_NUMPY_DTYPE(Routes::Stay, source, place, x, y, start, end);
  PYBIND11_NUMPY_DTYPE(Routes::Flow, from, to, route, legs, share);
}

/// The logs are the points of `set`, cut at these of its offsets.
py::tuple route_fields(const Trajectories& set, Indices offsets, const RouteOptions& options,
                       const Execution& execution) {
  const Trajectories logs = Storage::with_offsets(set, std::move(offsets));
  const Routes found = without_gil([&] { return find_routes(logs, options, execution); });
  const py::dict tables("legs"_a = as_table(found.legs), "routes"_a = as_table(found.routes),
                        "places"_a = as_table(found.places), "stays"_a = as_table(found.stays),
                        "flows"_a = as_table(found.flows));
  const py::dict left_out("still"_a = found.still_logs, "one_fix"_a = found.one_fix_logs,
                          "wild"_a = found.wild_rows.size());
  return py::make_tuple(tables, as_table(found.wild_rows), found.scale, left_out);
}

py::dict summarise_legs(const Array<Routes::Leg>& legs, const Array<Routes::Route>& routes,
                        const Array<Routes::Place>& places) {
  auto route_rows = as_rows(routes);
  auto place_rows = as_rows(places);
  const auto flows = legs::summarise(as_rows(legs), route_rows, place_rows);
  return py::dict("routes"_a = as_table(route_rows), "places"_a = as_table(place_rows),
                  "flows"_a = as_table(flows));
}

}  // namespace

void bind_legs(py::module_& module) {
  register_rows();
  using Number = std::optional<double>;
  py::class_<RouteOptions>(module, "RouteOptions")
      .def(py::init<std::optional<Trajectories>, Number, Number, bool, bool, Number,
                    std::vector<Index>>(),
           py::keep_alive<1, 2>());
  module.def("find_routes", &route_fields);
  module.def("summarise_legs", &summarise_legs);
}

}  // namespace trajkit
