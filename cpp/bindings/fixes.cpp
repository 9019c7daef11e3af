#include <pybind11/native_enum.h>

#include <tuple>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "core/text.hpp"

namespace trajkit {
namespace {

template <class T>
using Converted = py::array_t<T, py::array::c_style | py::array::forcecast>;

auto order_rows(const Array<std::int32_t>& owners, Index size, const Array<double>& times,
                const Array<double>& points, bool degrees, double least_detour,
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

py::tuple split_set(const py::object& set, SplitOptions options,
                    const std::optional<Converted<std::int32_t>>& labels,
                    const Converted<IdLevel>& levels, const Converted<Index>& contradicted,
                    const Execution& execution) {
  const auto& logs = set.cast<const Trajectories&>();
  require(!labels || (labels->ndim() == 1 && labels->size() == logs.count()),
          "split_on must have one value for each row of the set's points");
  options.split_on = labels ? labels->data() : nullptr;
  options.id_levels.assign(levels.data(), levels.data() + levels.size());
  options.contradicted.assign(contradicted.data(), contradicted.data() + contradicted.size());
  Split found = without_gil([&] { return split(logs, options, execution); });
  const py::object trips = py::cast(found.trips);
  // Only then do they share its points. Otherwise the set is free to go.
  if (found.trips.count() == logs.count()) py::detail::keep_alive_impl(trips, set);
  const auto [jumps, at_stops, mixed, excluded] = found.dropped;
  return py::make_tuple(trips, std::move(found.sources), std::move(found.first),
                        std::move(found.last), std::move(found.kept),
                        py::dict("jumps"_a = jumps, "at_stops"_a = at_stops, "mixed"_a = mixed,
                                 "excluded"_a = excluded));
}

}  // namespace

void bind_fixes(py::module_& module) {
  py::native_enum<IdLevel>(module, "IdLevel", "enum.IntEnum")
      .value("WHOLE", IdLevel::whole)
      .value("TRIP", IdLevel::trip)
      .value("LOG", IdLevel::log)
      .finalize();
  using Number = std::optional<double>;
  py::class_<Wrap>(module, "Wrap").def(py::init<double, double, double, double>());
  py::class_<SplitOptions>(module, "SplitOptions")
      .def(py::init<bool, bool, Number, Number, Number, Number>());
  module.def("order_fixes", &order_rows);
  module.def("split", &split_set);
  module.def("second_of",
             [](const Array<double>& times) { return second_of({times.data(), times.size()}); });
}

}  // namespace trajkit
