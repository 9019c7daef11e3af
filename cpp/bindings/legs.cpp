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

py::tuple fields_of(const Routes& found) {
  const py::dict tables("legs"_a = as_table(found.legs), "routes"_a = as_table(found.routes),
                        "places"_a = as_table(found.places), "stays"_a = as_table(found.stays),
                        "flows"_a = as_table(found.flows));
  const py::dict left_out("still"_a = found.still_logs, "one_fix"_a = found.one_fix_logs,
                          "wild"_a = found.wild_rows.size());
  return py::make_tuple(found.scale, left_out, tables, found.model, as_table(found.wild_rows));
}

template <auto call>
py::tuple with_model(const RouteModel& model, const Trajectories& logs, const RouteOptions& options,
                     const Execution& execution) {
  return fields_of(without_gil([&] { return call(model, logs, options, execution); }));
}

py::dict summarise_legs(const Array<Routes::Leg>& legs, const Array<Routes::Route>& routes,
                        const Array<Routes::Place>& places) {
  auto leg_rows = as_rows(legs);
  auto route_rows = as_rows(routes);
  auto place_rows = as_rows(places);
  const auto flows = legs::summarise(leg_rows, route_rows, place_rows);
  return py::dict("legs"_a = as_table(leg_rows), "routes"_a = as_table(route_rows),
                  "places"_a = as_table(place_rows), "flows"_a = as_table(flows));
}

py::bytes stored_routes(const RouteModel& model, const Array<Routes::Route>& routes,
                        const Array<Routes::Place>& places, const Array<Routes::Flow>& flows,
                        const RouteProfiles& profiles, const std::string& attachment) {
  Routes all;
  all.routes = as_rows(routes);
  all.places = as_rows(places);
  all.flows = as_rows(flows);
  all.model = model;
  all.profiles = profiles;
  all.attachment = attachment;
  return to_bytes(all);
}

}  // namespace

void bind_legs(py::module_& module) {
  register_rows();
  using Number = std::optional<double>;
  py::class_<RouteOptions>(module, "RouteOptions")
      .def(py::init<std::optional<Trajectories>, Number, Number, bool, bool, Number,
                    std::vector<Index>>(),
           py::keep_alive<1, 2>());
  const auto pickled = [](const RouteModel& model) {
    return py::bytes(to_bytes(assign(model, Trajectories(std::vector<Matrix>{}))));
  };
  py::class_<RouteModel>(module, "RouteModel")
      .def(py::pickle(pickled,
                      [](const py::bytes& bytes) {
                        return parse_routes(std::string_view(bytes), "the pickle").model;
                      }))
      .def_property_readonly("lines", [](const RouteModel& model) { return model.lines(); })
      .def("assign", &with_model<assign>)
      .def("update", &with_model<update>)
      .def("candidates",
           [](const RouteModel& model, const Trajectories& trips, Index k,
              const RouteOptions& options, const Execution& execution) {
             Candidates found =
                 without_gil([&] { return candidates(model, trips, k, options, execution); });
             return std::pair(std::move(found.routes), std::move(found.chances));
           })
      .def("to_bytes", &stored_routes);
  module.def("with_offsets", &Storage::with_offsets, py::keep_alive<0, 1>());
  module.def("find_routes",
             [](const Trajectories& logs, const RouteOptions& options, const Execution& execution) {
               return fields_of(without_gil([&] { return find_routes(logs, options, execution); }));
             });
  module.def("open_routes", [](const std::filesystem::path& path) {
    const Routes found = without_gil([&] { return open_routes(path); });
    return py::make_tuple(fields_of(found), found.profiles, py::bytes(found.attachment));
  });
  module.def("summarise_legs", &summarise_legs);
}

}  // namespace trajkit
