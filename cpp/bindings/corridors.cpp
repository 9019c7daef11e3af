#include "bindings.hpp"

namespace trajkit {
namespace {

py::tuple corridor_fields(const Trajectories& trips, const CorridorOptions& options,
                          const Execution& execution) {
  const Corridors found = without_gil([&] { return find_corridors(trips, options, execution); });
  const py::dict tables("corridors"_a = as_table(found.corridors),
                        "passes"_a = as_table(found.passes),
                        "sections"_a = as_table(found.sections),
                        "section_durations"_a = as_table(found.section_durations),
                        "wild"_a = as_table(found.wild_rows));
  return py::make_tuple(found.lines, tables, found.tolerance, found.travelled, found.coverage);
}

Trajectories pieces_of_passes(const Trajectories& trips, const Array<Corridors::Pass>& passes,
                              const Array<Index>& wild_rows, double tolerance,
                              const Execution& execution) {
  const Corridors found{trips, {}, as_rows(passes), {}, tolerance, 0, 0, as_rows(wild_rows)};
  return without_gil([&] { return pieces_of(trips, found, execution); });
}

py::array shared_part_table(const Trajectories& a, const Trajectories& b, double tolerance,
                            const Execution& execution) {
  return as_table(without_gil([&] { return shared_parts(a, b, tolerance, execution); }));
}

}  // namespace

void bind_corridors(py::module_& module) {
  PYBIND11_NUMPY_DTYPE(Stretch, start, end, start_time, end_time);
  PYBIND11_NUMPY_DTYPE(Corridors::Corridor, length, passes, trips, travelled, share,
                       median_duration, p90_duration);
  PYBIND11_NUMPY_DTYPE(Corridors::Pass, corridor, trip, stretch);
  PYBIND11_NUMPY_DTYPE(Corridors::Section, corridor, start, end, median_duration, p90_duration);
  PYBIND11_NUMPY_DTYPE(SharedPart, a, b);
  py::class_<CorridorOptions>(module, "CorridorOptions")
      .def(py::init<std::optional<double>, std::optional<Index>, bool, std::optional<double>>());
  module.def("find_corridors", &corridor_fields);
  module.def("pieces_of_passes", &pieces_of_passes);
  module.def("shared_parts", &shared_part_table);
}

}  // namespace trajkit
