#include "fixes.hpp"

#include <pybind11/eigen.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <tuple>
#include <utility>
#include <vector>

#include "trajkit/clean.hpp"
#include "trajkit/order_fixes.hpp"

namespace py = pybind11;

namespace trajkit {
namespace {

using Numbers = py::array_t<double, py::array::c_style>;

auto order_rows(const py::array_t<std::int32_t, py::array::c_style>& owners, Index size,
                const Numbers& times, const Numbers& points, bool degrees, double least_detour,
                std::vector<Wrap> wraps, const Execution& execution) {
  const OwnersView owners_view(owners.data(), owners.size());
  const VectorView times_view(times.data(), times.size());
  const ClockCheck check{
      {points.data(), points.shape(0), points.shape(1)}, degrees, least_detour, std::move(wraps)};
  const py::gil_scoped_release release;
  FixOrder order = order_fixes(owners_view, size, times_view, check, execution);
  return std::tuple(std::move(order.rows), std::move(order.offsets), std::move(order.corrections),
                    std::move(order.contradicted));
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
  py::class_<Wrap>(module, "Wrap").def(py::init<double, double, double, double>());
  py::class_<Stop>(module, "Stop").def(py::init<double, double>());
  py::class_<Cleaning>(module, "Cleaning")
      .def(py::init<bool, bool, std::optional<double>, std::optional<Stop>,
                    std::optional<double>>());
  module.def("order_fixes", &order_rows);
  module.def("clean", &clean, py::call_guard<py::gil_scoped_release>());
}

}  // namespace trajkit
