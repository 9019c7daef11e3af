#include "bindings.hpp"

namespace trajkit {

void bind_cluster(py::module_& module) {
  py::class_<ClusterOptions>(module, "ClusterOptions")
      .def(py::init<std::optional<Index>, Measure, bool, decltype(ClusterOptions::method)>());
  py::class_<Clustering>(module, "Clustering")
      .def_readonly("labels", &Clustering::labels)
      .def_readonly("medoids", &Clustering::medoids)
      .def_readonly("outlier_scores", &Clustering::outlier_scores)
      .def_readonly("step", &Clustering::step)
      .def_readonly("too_short", &Clustering::too_short)
      .def(py::pickle(
          [](const Clustering& self) {
            return std::tuple(self.labels, self.medoids, self.roads, self.outlier_scores, self.step,
                              self.too_short);
          },
          [](const std::tuple<Indices, Indices, Indices, Vector, std::optional<double>, Index>&
                 state) {
            return std::apply([](const auto&... fields) { return Clustering{fields...}; }, state);
          }));
  py::class_<ClusterAssigner>(module, "ClusterAssigner")
      .def(py::init<const Trajectories&, const ClusterOptions&, const Clustering&,
                    const Execution&>(),
           Release())
      .def("assign", &ClusterAssigner::assign, Release());
  module.def("cluster", &cluster, Release());
  module.def("cluster_distances", &cluster_distances, Release());
  module.attr("max_method_routes") = max_method_routes;
}

}  // namespace trajkit
