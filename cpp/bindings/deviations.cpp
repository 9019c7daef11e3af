#include <tuple>
#include <utility>

#include "bindings.hpp"

namespace trajkit {
namespace {

using Fields = std::tuple<Frame, double, Indices, Matrix, Matrix, RouteProfiles::Cells>;

py::array_t<Deviation> deviation_table(const Trajectories& legs, const Indices& labels,
                                       const RouteProfiles& profiles, bool are_learned,
                                       Indices sources, const Execution& execution) {
  const DeviationOptions options{are_learned, std::move(sources)};
  const auto rows =
      without_gil([&] { return find_deviations(legs, labels, profiles, options, execution); });
  return py::array_t<Deviation>(static_cast<py::ssize_t>(rows.size()), rows.data());
}

}  // namespace

void bind_deviations(py::module_& module) {
  PYBIND11_NUMPY_DTYPE(Deviation, score, reason, route, offset, spreads, farthest, left, back,
                       extra_length, delay, driven);
  py::class_<RouteProfiles>(module, "RouteProfiles")
      .def(py::init<Frame, double>())
      .def(py::pickle(
          [](const RouteProfiles& own) {
            return Fields(own.frame, own.scale, own.offsets, own.stations, own.routes, own.cells);
          },
          [](const Fields& fields) {
            return std::apply([](const auto&... field) { return RouteProfiles{field...}; }, fields);
          }))
      .def("with_times_by",
           [](RouteProfiles own, double factor) {
             own.stations.col(4) *= factor;
             return own;
           })
      .def_readonly("offsets", &RouteProfiles::offsets)
      .def_readonly("stations", &RouteProfiles::stations);
  module.def("learn_profiles", &learn_profiles, Release());
  module.def("find_deviations", &deviation_table);
}

}  // namespace trajkit
