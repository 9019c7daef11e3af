#include "bindings.hpp"

namespace trajkit {

void bind_cluster(py::module_& module) {
  py::class_<ClusterOptions>(module, "ClusterOptions")
      .def(py::init<std::optional<Index>, Measure, bool, decltype(ClusterOptions::method)>());
  py::class_<Clustering>(module, "Clustering")
      .def(py::init<Indices, Indices, Indices, Vector, std::optional<double>>());
  py::class_<ClusterAssigner>(module, "ClusterAssigner")
      .def(py::init<const Trajectories&, const ClusterOptions&, const Clustering&,
                    const Execution&>(),
           Release())
      .def("assign", &ClusterAssigner::assign, Release());
  module.def("cluster", [](const Trajectories& set, const ClusterOptions& options,
                           const Execution& execution) {
    const py::gil_scoped_release release;
    const auto [labels, medoids, roads, scores, step, too_short] = cluster(set, options, execution);
    return std::tuple(labels, medoids, step, scores, too_short, roads);
  });
  module.def("cluster_distances", &cluster_distances, Release());
  module.attr("max_method_routes") = max_method_routes;
}

}  // namespace trajkit
