// The few calls that we make into libtorch, through the stable C interface of version 2.10.

#include "motion/network/libtorch.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <future>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/primary_thread.hpp"
#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

class Libtorch {
 public:
  using Tensor = std::shared_ptr<void>;

  explicit Libtorch(const std::filesystem::path& library) {
    if (library.empty()) refuse(library, "the path is empty");
    // Never closed: libtorch starts threads and registers handlers for the end of the process.
    void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle == nullptr) refuse(library, dlerror());
    const auto find = [&](auto& function, const char* name) {
      function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(dlsym(handle, name));
      if (function == nullptr) refuse(library, std::string("it has no ") + name);
    };
    find(call_dispatcher_, "torch_call_dispatcher");
    find(from_blob_, "aoti_torch_create_tensor_from_blob");
    find(new_handle_, "aoti_torch_new_tensor_handle");
    find(delete_tensor_, "aoti_torch_delete_tensor_object");
    find(float32_, "aoti_torch_dtype_float32");
    find(cpu_, "aoti_torch_device_type_cpu");
  }

  /// Views a row-major matrix, which must outlive the tensor.
  [[nodiscard]] Tensor view(const float* data, Index rows, Index columns, Index stride) const {
    const std::array<std::int64_t, 2> sizes{rows, columns}, strides{stride, 1};
    void* handle = nullptr;
    check(from_blob_(const_cast<float*>(data), 2, sizes.data(), strides.data(), 0, float32_(),
                     cpu_(), 0, &handle),
          "making a tensor");
    return {handle, delete_tensor_};
  }

  /// Runs an operator that takes only tensors, and returns one.
  Tensor call(const char* name, const char* overload, const std::vector<Tensor>& arguments) const {
    // The dispatcher takes over the handles that it is given.
    std::vector<Value> stack;
    for (const Tensor& argument : arguments) {
      void* handle = nullptr;
      check(new_handle_(argument.get(), &handle), "sharing a tensor");
      stack.push_back(reinterpret_cast<Value>(handle));
    }
    check(call_dispatcher_(name, overload, stack.data(), interface_version), name);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return {reinterpret_cast<void*>(stack.front()), delete_tensor_};
  }

 private:
  using Status = std::int32_t;
  using Value = std::uint64_t;

  // Tells the dispatcher how we lay arguments out: major and minor version in the two top bytes.
  static constexpr std::uint64_t interface_version =
      (std::uint64_t{2} << 56) | (std::uint64_t{10} << 48);

  [[noreturn]] static void refuse(const std::filesystem::path& library, const std::string& cause) {
    throw std::invalid_argument(
        "cannot use \"" + library.string() + "\" as libtorch: " + cause +
        ". It must be libtorch_cpu.so of PyTorch 2.10 or later, which `pip install torch` puts in "
        "the folder torch/lib");
  }

  static void check(std::int32_t status, const char* what) {
    if (status != 0) throw std::runtime_error(std::string("libtorch failed in ") + what);
  }

  Status (*call_dispatcher_)(const char*, const char*, Value*, std::uint64_t) = nullptr;
  Status (*from_blob_)(void*, std::int64_t, const std::int64_t*, const std::int64_t*, std::int64_t,
                       std::int32_t, std::int32_t, std::int32_t, void**) = nullptr;
  Status (*new_handle_)(void*, void**) = nullptr;
  Status (*delete_tensor_)(void*) = nullptr;
  std::int32_t (*float32_)() = nullptr;
  std::int32_t (*cpu_)() = nullptr;
};

std::shared_ptr<const Libtorch> open_libtorch(const std::filesystem::path& library) {
  return std::make_shared<const Libtorch>(library);
}

void multiply(const Libtorch& torch, const kernels::Product& product) {
  FloatMatrix sum(product.rows, product.columns);
  std::packaged_task<void()> task([&] {
    torch.call("aten::mm", "out",
               {torch.view(product.left, product.rows, product.depth, product.left_stride),
                torch.view(product.right, product.depth, product.columns, product.right_stride),
                torch.view(sum.data(), sum.rows(), sum.cols(), sum.cols())});
  });
  // libtorch's OpenMP team would hang in a forked child, unless a new thread starts it there.
  run_on_primary_thread([&] { task(); }).get();
  task.get_future().get();
  const Eigen::OuterStride<> stride(product.out_stride);
  if (product.bias) sum.rowwise() += Eigen::RowVectorXf::Map(product.bias, sum.cols());
  if (product.addend) sum += FloatMatrix::Map(product.addend, sum.rows(), sum.cols(), stride);
  FloatMatrix::Map(product.out, sum.rows(), sum.cols(), stride) =
      sum.cwiseMax(product.rectify ? 0 : -INFINITY);
}

}  // namespace trajkit::motion
