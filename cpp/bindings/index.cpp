#include <memory>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "routes/index/contents.hpp"

namespace trajkit {
namespace {

/// Python has resampled already, and shares the memory of both sets.
RouteIndex build(const Trajectories& set, const std::optional<Trajectories>& given,
                 bool from_version_1, const Execution& execution) {
  const py::gil_scoped_release release;
  auto contents = std::make_shared<index::Contents>(index::build(set, given, execution));
  contents->from_version_1 = from_version_1;
  return RouteIndex(contents);
}

auto as_tuple(Neighbours found) {
  return std::tuple(std::move(found.offsets), std::move(found.indices), std::move(found.distances));
}

IndicesView view(const IndexArray& array) { return {array.data(), array.size()}; }

auto search(const RouteIndex& index, const Trajectories& queries, std::optional<Index> k,
            std::vector<double> radii, const IndexArray& groups, const IndexArray& avoided,
            const Measure& measure, const Execution& execution) {
  const Reach reach{k, std::move(radii), view(groups), view(avoided)};
  return as_tuple(index.search(queries, reach, measure, execution));
}

auto graph(const RouteIndex& index, std::optional<Index> k, std::vector<double> radii,
           const Measure& measure, const Execution& execution) {
  return as_tuple(index.graph({k, std::move(radii)}, measure, execution));
}

auto take(const RouteIndex& index, const IndexArray& indices, const Execution& execution) {
  return std::pair(index.take(view(indices), execution),
                   index.take_given(view(indices), execution));
}

py::array_t<Pass> find(const RouteIndex& index, const Trajectories& segments, double tolerance,
                       const Measure& measure, const Execution& execution) {
  const std::vector<Pass> passes =
      without_gil([&] { return index.find(segments, tolerance, measure, execution); });
  return py::array_t<Pass>(static_cast<py::ssize_t>(passes.size()), passes.data());
}

void write(const RouteIndex& index, const py::function& sink, std::string_view description,
           std::string_view ids, const Execution& execution) {
  const auto hand_over = [&](std::string_view bytes) {
    if (!bytes.empty()) sink(py::memoryview::from_memory(bytes));
  };
  index.write(hand_over, {description, ids}, execution);
}

}  // namespace

void bind_index(py::module_& module) {
  PYBIND11_NUMPY_DTYPE(Pass, segment, trajectory, distance, start, end, start_time, end_time,
                       reversed);
  py::class_<RouteIndex>(module, "Index")
      .def(py::init(&build), py::keep_alive<1, 2>(), py::keep_alive<1, 3>())
      .def_static("open", &RouteIndex::open, Release())
      .def("write", &write)
      .def("search", &search, Release())
      .def("graph", &graph, Release())
      .def("find", &find)
      .def("take", &take, Release())
      .def_property_readonly("size", &RouteIndex::size)
      .def_property_readonly("too_short", &RouteIndex::too_short)
      .def_property_readonly("has_times", &RouteIndex::has_times)
      .def_property_readonly("from_version_1",
                             [](const RouteIndex& self) { return self.contents().from_version_1; })
      .def("description", [](const RouteIndex& self) { return py::bytes(self.description()); })
      .def("ids", [](const RouteIndex& self) { return py::bytes(self.ids()); });
}

}  // namespace trajkit
