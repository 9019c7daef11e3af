// The distance of one small pair, without the Python objects that cost more than measuring it.

#include <array>
#include <cstdlib>
#include <exception>
#include <optional>
#include <string_view>

#include "bindings.hpp"

namespace trajkit {
namespace {

// With more points, the general way adds nothing that shows.
constexpr Index max_small_points = 2048;

/// One trajectory: a copy of an array, which its owner may change, or a member of a set.
class Side {
 public:
  /// False for anything else, and for one that is not small.
  bool take(py::handle value) {
    if (py::isinstance<py::tuple>(value)) {
      const auto member = py::reinterpret_borrow<py::tuple>(value);
      const auto& set = member[0].cast<const Trajectories&>();
      return describe(set[member[1].cast<Index>()], set.frame(), set.step());
    }
    const auto array = py::reinterpret_borrow<py::array>(value);
    const char kind = array.dtype().kind();
    if (array.ndim() != 2 || array.size() > 3 * max_small_points) return false;
    if (kind != 'f' && kind != 'i') return false;
    using Doubles = py::array_t<double, py::array::c_style | py::array::forcecast>;
    const auto points =
        Doubles::check_(array) ? py::reinterpret_borrow<Doubles>(array) : Doubles(array);
    copy_ = MatrixView(points.data(), points.shape(0), points.shape(1));
    return describe({copy_.data(), copy_.rows(), copy_.cols()}, Frame::planar, std::nullopt);
  }

  [[nodiscard]] Trajectories checked() const { return Trajectories(buffers_); }

 private:
  bool describe(const MatrixView& points, Frame frame, std::optional<double> step) {
    offsets_[1] = points.rows();
    const auto dimensions = static_cast<int>(points.cols());
    buffers_ = {points.data(), offsets_.data(), nullptr, 1, dimensions, frame, step};
    return points.rows() <= max_small_points;
  }

  Matrix copy_;
  std::array<Index, 2> offsets_{};
  Buffers buffers_;
};

/// Empty if the pair is not small, has a fault, or takes long. The general way then words the
/// error, or shows progress and heeds Ctrl-C.
std::optional<double> small_distance(py::handle a, py::handle b, const Measure& measure) {
  Side first, second;
  if (!first.take(a) || !second.take(b)) return std::nullopt;
  const char* instruction_set = std::getenv("TRAJKIT_ISA");
  const Execution execution{1, instruction_set == nullptr ? "" : instruction_set,
                            [](std::string_view, double) { throw std::exception(); }};
  const py::gil_scoped_release release;
  try {
    return distance(first.checked(), second.checked(), measure, execution);
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

void bind_small_pair(py::module_& module) { module.def("small_distance", &small_distance); }

}  // namespace trajkit
