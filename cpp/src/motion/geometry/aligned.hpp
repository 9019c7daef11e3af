#pragma once

#include <algorithm>
#include <memory>
#include <new>

#include "trajkit/arrays.hpp"

namespace trajkit::motion {

/// Zeros that start on a cache line, so that no vector straddles two.
template <class T>
class Aligned {
 public:
  explicit Aligned(Index size = 0)
      : data_(static_cast<T*>(::operator new(size * sizeof(T), line))) {
    std::fill_n(data(), size, T{});
  }

  [[nodiscard]] T* data() { return data_.get(); }
  [[nodiscard]] const T* data() const { return data_.get(); }
  T& operator[](Index i) { return data()[i]; }
  const T& operator[](Index i) const { return data()[i]; }

 private:
  static constexpr std::align_val_t line{64};

  struct Free {
    void operator()(T* data) const { ::operator delete(data, line); }
  };

  std::unique_ptr<T, Free> data_;
};

}  // namespace trajkit::motion
