// Converts, releases the GIL, and calls. The Python package checks types and attaches ids.

#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "bindings.hpp"
#include "core/memory.hpp"
#include "routes/geometry/cartesian.hpp"
#include "routes/geometry/checks.hpp"
#include "routes/measures/classical.hpp"

namespace trajkit {
namespace {

/// Lets Ctrl-C through at each report. The caller keeps `progress` alive.
Execution make_execution(int threads, std::string instruction_set, py::handle progress) {
  return {threads, std::move(instruction_set), [progress](std::string_view stage, double done) {
            const py::gil_scoped_acquire hold;
            if (PyErr_CheckSignals() != 0) throw py::error_already_set();
            progress(stage, done);
          }};
}

Trajectories borrow(const Array<double>& points, const Array<Index>& offsets,
                    const std::optional<Array<double>>& times, Frame frame,
                    std::optional<double> step, const Execution& execution) {
  require(points.ndim() == 2 && offsets.size() > 0 &&
              offsets.data()[offsets.size() - 1] == points.shape(0) &&
              (!times || times->size() == points.shape(0)),
          "points, offsets and times do not agree in size");
  const Buffers buffers{points.data(),
                        offsets.data(),
                        times ? times->data() : nullptr,
                        offsets.size() - 1,
                        static_cast<int>(points.shape(1)),
                        frame,
                        step};
  const py::gil_scoped_release release;
  return Trajectories(buffers, execution);
}

Measure make_measure(std::string_view metric, bool automatic, std::optional<double> step) {
  const Step unset = automatic ? Step(AutoStep{}) : Step(NoStep{});
  return {metric_named(metric), step ? Step(*step) : unset};
}

Matrix to_degrees(const Eigen::Ref<const Matrix>& points) {
  Matrix degrees(points.rows(), 2);
  for (Index k = 0; k < points.rows(); ++k) {
    degrees.row(k) = earth::degrees(earth::normal_under(points.row(k).head<3>()));
  }
  return degrees;
}

py::dict match_fields(const Trajectories& a, const Trajectories& b, const Measure& measure,
                      const Execution& execution) {
  Match found = without_gil([&] { return match(a, b, measure, execution); });
  return py::dict("distance"_a = found.distance, "step"_a = found.step, "swapped"_a = found.swapped,
                  "reversed"_a = found.reversed, "offset"_a = found.offset, "start"_a = found.start,
                  "end"_a = found.end, "start_time"_a = found.start_time,
                  "end_time"_a = found.end_time, "deviations"_a = std::move(found.deviations),
                  "costs"_a = std::move(found.costs),
                  "shorter_points"_a = std::move(found.shorter_points),
                  "longer_points"_a = std::move(found.longer_points));
}

void bind_errors(py::module_& module) {
  py::register_exception<TooLarge>(
      module, "TooLargeError",
      py::make_tuple(py::handle(PyExc_MemoryError), py::handle(PyExc_ValueError)))
      .doc() =
      "A job is past a limit, or would not fit in memory. It is a MemoryError and a ValueError.";
  module.attr("InvalidTrajectory") =
      py::exception<InvalidTrajectory>(module, "InvalidTrajectory", PyExc_ValueError);
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const InvalidTrajectory& error) {
      py::set_error(py::module_::import("trajkit._core").attr("InvalidTrajectory"),
                    py::make_tuple(error.index(), error.cause()));
    } catch (const std::system_error& error) {
      py::set_error(PyExc_OSError, py::make_tuple(error.code().value(), error.what()));
    }
  });
}

void bind_types(py::module_& module) {
  py::enum_<Frame>(module, "Frame")
      .value("planar", Frame::planar)
      .value("lonlat", Frame::lonlat)
      .value("lonlat_elevation", Frame::lonlat_elevation);

  py::class_<Execution>(module, "Execution").def(py::init(&make_execution), py::keep_alive<1, 4>());
  py::class_<Measure>(module, "Measure")
      .def(py::init(&make_measure))
      .def_property_readonly("classical",
                             [](const Measure& self) { return is_classical(self.metric); })
      .def_property_readonly(
          "needs_equal_counts",
          [](const Measure& self) { return has_trait(self.metric, kernels::needs_equal_counts); })
      .def("check_for_index", &check_indexed)
      .def_readwrite("either_direction", &Measure::either_direction)
      .def_readwrite("alignment_weight", &Measure::alignment_weight)
      .def_readwrite("length_exponent", &Measure::length_exponent)
      .def_readwrite("window", &Measure::window)
      .def_readwrite("normalize", &Measure::normalize)
      .def_readwrite("epsilon", &Measure::epsilon)
      .def_readwrite("per_axis", &Measure::per_axis)
      .def_readwrite("gap", &Measure::gap);

  constexpr auto view = py::return_value_policy::reference_internal;
  py::class_<Trajectories>(module, "Trajectories")
      .def(py::init(&borrow), "points"_a.noconvert(), "offsets"_a.noconvert(),
           "times"_a.noconvert(), "frame"_a, "step"_a, "execution"_a, py::keep_alive<1, 2>(),
           py::keep_alive<1, 3>(), py::keep_alive<1, 4>())
      .def_property_readonly("points", &Trajectories::points, view)
      .def_property_readonly("offsets", &Trajectories::offsets, view)
      .def_property_readonly("times", &Trajectories::times, view)
      .def_property_readonly("frame", &Trajectories::frame)
      .def_property_readonly("step", &Trajectories::step);
}

}  // namespace
}  // namespace trajkit

PYBIND11_MODULE(_core, module) {
  using namespace trajkit;
  bind_errors(module);
  bind_types(module);
  bind_fixes(module);
  bind_index(module);
  bind_cluster(module);
  bind_corridors(module);
  bind_legs(module);
  bind_deviations(module);
  bind_motion(module);
  bind_small_pair(module);
  module.def("instruction_sets", &instruction_sets,
             "The kernels that this processor can run, narrowest first.");
  module.attr("CLASSICAL_METRICS") = classical_names();
  module.attr("METRICS_BY_OPTION") =
      py::dict("window"_a = classical_names(kernels::takes_window),
               "normalize"_a = classical_names(kernels::takes_normalize),
               "epsilon"_a = classical_names(kernels::needs_epsilon),
               "gap"_a = classical_names(kernels::takes_gap));
  module.def("require_memory", &require_memory);
  module.def("to_cartesian",
             py::overload_cast<const Trajectories&, const Execution&>(&to_cartesian), Release());
  module.def("to_degrees", &to_degrees, Release());
  module.def("step_lengths", &step_lengths, Release());
  module.def("degree_of_latitude", &earth::degree_of_latitude);
  module.def("longitude_scale", py::vectorize(&earth::longitude_scale));
  module.def("suggest_step", &suggest_step, Release());
  module.def("resample", &resample, Release());
  module.def("distance", &distance, Release());
  module.def("match", &match_fields);
  module.def("pdist", &pdist, Release());
  module.def("cdist", &cdist, Release());
}
