#pragma once

// The few calls that we make into libtorch, through the stable C interface of version 2.10.

#include <dlfcn.h>

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>
namespace trajkit::motion {

class Libtorch {
 public:
  using Tensor = std::shared_ptr<void>;
  using Sizes = std::vector<std::int64_t>;

  /// For a parameter of type `Tensor?`.
  struct Optional {
    Tensor tensor;
  };
  using Argument = std::variant<Tensor, Optional, Sizes, std::int64_t, bool>;

  /// Throws `std::invalid_argument`, saying how to get the library, if it cannot be used.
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
    find(new_list_, "torch_new_list_reserve_size");
    find(list_push_back_, "torch_list_push_back");
    find(from_blob_, "aoti_torch_create_tensor_from_blob");
    find(new_handle_, "aoti_torch_new_tensor_handle");
    find(delete_tensor_, "aoti_torch_delete_tensor_object");
    find(float32_, "aoti_torch_dtype_float32");
    find(cpu_, "aoti_torch_device_type_cpu");
  }

  /// Views floats, which must outlive the tensor. Strides count floats.
  [[nodiscard]] Tensor view(const float* data, const Sizes& sizes, const Sizes& strides) const {
    void* handle = nullptr;
    check(from_blob_(const_cast<float*>(data), static_cast<std::int64_t>(sizes.size()),
                     sizes.data(), strides.data(), 0, float32_(), cpu_(), 0, &handle),
          "making a tensor");
    return {handle, delete_tensor_};
  }

  [[nodiscard]] Tensor view(const float* data, const Sizes& sizes) const {
    Sizes strides(sizes.size(), 1);
    for (std::size_t i = sizes.size() - 1; i > 0; --i) strides[i - 1] = strides[i] * sizes[i];
    return view(data, sizes, strides);
  }

  /// Runs an operator that returns one tensor. All its arguments must be given, in order.
  Tensor call(const char* name, const char* overload,
              std::initializer_list<Argument> arguments) const {
    std::vector<Value> stack;
    stack.reserve(arguments.size());
    for (const Argument& argument : arguments) stack.push_back(to_value(argument));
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

  [[nodiscard]] Value share(const Tensor& tensor) const {
    void* handle = nullptr;
    check(new_handle_(tensor.get(), &handle), "sharing a tensor");
    return reinterpret_cast<Value>(handle);
  }

  // The dispatcher takes over all that it is given: handles, lists and the box of an optional.
  [[nodiscard]] Value to_value(const Argument& argument) const {
    if (const auto* tensor = std::get_if<Tensor>(&argument)) return share(*tensor);
    if (const auto* optional = std::get_if<Optional>(&argument)) {
      return reinterpret_cast<Value>(new Value(share(optional->tensor)));
    }
    if (const auto* sizes = std::get_if<Sizes>(&argument)) {
      void* list = nullptr;
      check(new_list_(sizes->size(), &list), "making a list");
      for (const std::int64_t size : *sizes) check(list_push_back_(list, size), "filling a list");
      return reinterpret_cast<Value>(list);
    }
    if (const auto* flag = std::get_if<bool>(&argument)) return *flag ? 1 : 0;
    return std::get<std::int64_t>(argument);
  }

  Status (*call_dispatcher_)(const char*, const char*, Value*, std::uint64_t) = nullptr;
  Status (*new_list_)(std::size_t, void**) = nullptr;
  Status (*list_push_back_)(void*, Value) = nullptr;
  Status (*from_blob_)(void*, std::int64_t, const std::int64_t*, const std::int64_t*, std::int64_t,
                       std::int32_t, std::int32_t, std::int32_t, void**) = nullptr;
  Status (*new_handle_)(void*, void**) = nullptr;
  Status (*delete_tensor_)(void*) = nullptr;
  std::int32_t (*float32_)() = nullptr;
  std::int32_t (*cpu_)() = nullptr;
};

}  // namespace trajkit::motion
