// The distance of one small pair, without the Python objects that cost more than measuring it.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "bindings.hpp"

namespace trajkit {
namespace {

// With more points, the general way adds nothing that shows.
constexpr Index max_small_points = 2048;
// A table of up to this many cells is filled in a few microseconds, with the GIL held.
constexpr Index max_cells_under_gil = 2048;
constexpr std::size_t max_known_measures = 16;

/// One trajectory: a member of a set, or a copy of an array, which its owner may change.
class Side {
 public:
  /// False if it is not small.
  bool take_member(const py::tuple& member) {
    const auto& set = member[0].cast<const Trajectories&>();
    return describe(set[member[1].cast<Index>()], set.frame(), set.step());
  }

  /// False also if it is not a table of numbers.
  bool take_array(const py::array& array, py::handle float64) {
    if (array.ndim() != 2 || array.size() > 3 * max_small_points) return false;
    const py::dtype type = array.dtype();
    if (type.is(float64) && (array.flags() & py::array::c_style) != 0) return copy(array);
    if (type.kind() != 'f' && type.kind() != 'i') return false;
    return copy(py::array_t<double, py::array::c_style | py::array::forcecast>(array));
  }

  [[nodiscard]] Index count() const { return offsets_[1]; }
  [[nodiscard]] Trajectories checked() const { return Trajectories(buffers_); }

 private:
  bool copy(const py::array& doubles) {
    copy_ =
        MatrixView(static_cast<const double*>(doubles.data()), doubles.shape(0), doubles.shape(1));
    return describe({copy_.data(), copy_.rows(), copy_.cols()}, Frame::planar, std::nullopt);
  }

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

/// The arguments of `distance` that make a measure.
class Request {
 public:
  Request(py::handle metric, py::handle step, const py::dict& options) {
    const auto add = [&](py::handle value) {
      values_.push_back(py::reinterpret_borrow<py::object>(value));
    };
    add(metric);
    add(step);
    for (const auto [name, value] : options) {
      add(name);
      add(value);
    }
  }

  /// False if one of them may change, as a list may.
  [[nodiscard]] bool is_constant() const {
    return std::all_of(values_.begin(), values_.end(), [](py::handle value) {
      return value.is_none() || PyUnicode_CheckExact(value.ptr()) || PyBool_Check(value.ptr()) ||
             PyLong_CheckExact(value.ptr()) || PyFloat_Check(value.ptr());
    });
  }

  [[nodiscard]] bool matches(py::handle metric, py::handle step, const py::dict& options) const {
    auto next = values_.begin();
    // The types count, so that True does not pass for 1.
    const auto is_next = [&](py::handle value) {
      const py::handle own = *next++;
      return own.is(value) || (Py_TYPE(own.ptr()) == Py_TYPE(value.ptr()) && own.equal(value));
    };
    return values_.size() == 2 + (2 * options.size()) && is_next(metric) && is_next(step) &&
           std::all_of(options.begin(), options.end(), [&](const auto& option) {
             return is_next(option.first) && is_next(option.second);
           });
  }

 private:
  std::vector<py::object> values_;
};

class SmallPairs {
 public:
  /// `as_measure` takes the arguments of a `Request`.
  explicit SmallPairs(py::function as_measure) : as_measure_(std::move(as_measure)) {}

  /// Of two arrays, or two tuples of a set and an index. Empty if the pair is anything else, is not
  /// small, has a fault, or takes long. The general way then words the error, or shows progress and
  /// heeds Ctrl-C.
  std::optional<double> distance_of(py::handle a, py::handle b, py::handle metric, py::handle step,
                                    const py::dict& options, bool are_members) {
    Side first, second;
    const auto take = [&](Side& side, py::handle value) {
      if (are_members) return side.take_member(py::reinterpret_borrow<py::tuple>(value));
      return py::type::handle_of(value).is(array_type_) &&
             side.take_array(py::reinterpret_borrow<py::array>(value), float64_);
    };
    if (!take(first, a) || !take(second, b)) return std::nullopt;
    const std::shared_ptr<const Measure> measure = measure_of(metric, step, options);
    if (!measure) return std::nullopt;

    Execution execution{1, {}, [](std::string_view, double) { throw std::exception(); }};
    // A classical measure of the given points takes one kernel, and a time that the counts bound.
    const bool is_plain =
        is_classical(measure->metric) && !std::holds_alternative<double>(measure->step);
    if (const char* set = is_plain ? nullptr : std::getenv("TRAJKIT_ISA"))
      execution.instruction_set = set;
    std::optional<py::gil_scoped_release> release;
    if (!is_plain || first.count() * second.count() > max_cells_under_gil) release.emplace();
    try {
      return distance(first.checked(), second.checked(), *measure, execution);
    } catch (const std::exception&) {
      return std::nullopt;
    }
  }

 private:
  /// Null if the arguments have a fault.
  std::shared_ptr<const Measure> measure_of(py::handle metric, py::handle step,
                                            const py::dict& options) {
    for (const auto& [request, measure] : known_) {
      if (request.matches(metric, step, options)) return measure;
    }
    try {
      auto measure = std::make_shared<Measure>(as_measure_(metric, step, options).cast<Measure>());
      if (Request request(metric, step, options); request.is_constant()) {
        if (known_.size() == max_known_measures) known_.pop_back();
        known_.emplace(known_.begin(), std::move(request), measure);
      }
      return measure;
    } catch (const py::error_already_set& error) {
      if (error.matches(PyExc_TypeError) || error.matches(PyExc_ValueError)) return nullptr;
      throw;
    }
  }

  py::function as_measure_;
  py::object array_type_ = py::module_::import("numpy").attr("ndarray");
  py::dtype float64_ = py::dtype::of<double>();
  /// The latest first.
  std::vector<std::pair<Request, std::shared_ptr<const Measure>>> known_;
};

}  // namespace

void bind_small_pair(py::module_& module) {
  // Closures, since finding the object behind a method would be a tenth of the shortest call.
  module.def("small_distance_of", [](py::function as_measure, bool are_members) {
    return py::cpp_function([pairs = SmallPairs(std::move(as_measure)), are_members](
                                py::handle a, py::handle b, py::handle metric, py::handle step,
                                const py::dict& options) mutable {
      return pairs.distance_of(a, b, metric, step, options, are_members);
    });
  });
}

}  // namespace trajkit
