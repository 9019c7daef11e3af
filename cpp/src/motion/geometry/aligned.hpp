#pragma once

#include <algorithm>

#include "core/memory.hpp"

namespace trajkit::motion {

/// Zeros that start on a cache line, so that no vector straddles two.
template <class T>
class Aligned {
 public:
  explicit Aligned(Index size = 0) : buffer_(size * Index{sizeof(T)}) {
    std::fill_n(data(), size, T{});
  }

  [[nodiscard]] T* data() { return static_cast<T*>(buffer_.data()); }
  [[nodiscard]] const T* data() const { return static_cast<const T*>(buffer_.data()); }
  T& operator[](Index i) { return data()[i]; }
  const T& operator[](Index i) const { return data()[i]; }

 private:
  PooledBuffer buffer_;
};

}  // namespace trajkit::motion
