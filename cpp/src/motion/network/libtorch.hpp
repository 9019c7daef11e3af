#pragma once

// The few calls that we make into libtorch, through the stable C interface of version 2.10.

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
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
  explicit Libtorch(const std::filesystem::path& library);

  /// Views floats, which must outlive the tensor. Strides count floats.
  [[nodiscard]] Tensor view(const float* data, const Sizes& sizes, const Sizes& strides) const;
  [[nodiscard]] Tensor view(const float* data, const Sizes& sizes) const;

  /// Runs an operator that returns one tensor. All its arguments must be given, in order.
  Tensor call(const char* name, const char* overload,
              std::initializer_list<Argument> arguments) const;

 private:
  using Status = std::int32_t;
  using Value = std::uint64_t;

  [[nodiscard]] Tensor own(void* handle) const;
  [[nodiscard]] Value share(const Tensor& tensor) const;
  [[nodiscard]] Value to_value(const Argument& argument) const;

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
