#include "fixes.hpp"

#include <pybind11/eigen.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <utility>

#include "trajkit/clean.hpp"
#include "trajkit/order_fixes.hpp"

namespace py = pybind11;

namespace trajkit {
namespace {

std::pair<Indices, Indices> order_rows(const py::array_t<std::int32_t, py::array::c_style>& owners,
                                       Index size,
                                       const py::array_t<double, py::array::c_style>& times,
                                       const Execution& execution) {
  const OwnersView owners_view(owners.data(), owners.size());
  const VectorView times_view(times.data(), times.size());
  const py::gil_scoped_release release;
  FixOrder order = order_fixes(owners_view, size, times_view, execution);
  return {std::move(order.rows), std::move(order.offsets)};
}

}  // namespace

void bind_fixes(py::module_& module) {
  py::enum_<Fate>(module, "Fate")
      .value("kept", Fate::kept)
      .value("contested", Fate::contested)
      .value("after_gap", Fate::after_gap)
      .value("after_stop", Fate::after_stop)
      .value("jump", Fate::jump)
      .value("at_stop", Fate::at_stop);
  py::class_<Stop>(module, "Stop").def(py::init<double, double>());
  py::class_<Cleaning>(module, "Cleaning")
      .def(py::init<bool, bool, std::optional<double>, std::optional<Stop>,
                    std::optional<double>>());
  module.def("order_fixes", &order_rows);
  module.def("clean", &clean, py::call_guard<py::gil_scoped_release>());
}

}  // namespace trajkit
