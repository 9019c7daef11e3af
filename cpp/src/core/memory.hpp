#pragma once

#include <algorithm>
#include <memory>
#include <string_view>

#include "trajkit/arrays.hpp"
namespace trajkit {

/// In bytes. Below this, asking the system would cost a visible share of the job.
inline constexpr double always_fits = 32e6;

/// Throws `TooLarge`, as "<what> needs 3.2 TB, but 21 GB of memory is free; <advice>", unless the
/// process can have that many more bytes.
void require_memory(double bytes, std::string_view what, std::string_view advice);

/// Asks for large pages behind a fresh buffer, which makes first touches several times cheaper.
void prefer_large_pages(void* data, Index bytes);

/// Bytes that are not initialised, and start on a cache line. Each thread keeps a few of the
/// buffers that it frees, 8 MB at most, for its next ones. glibc would hand them back to the
/// system, and faulting them in again adds an eighth to a call of a millisecond.
class PooledBuffer {
 public:
  explicit PooledBuffer(Index bytes);

  [[nodiscard]] void* data() const { return data_.get(); }

 private:
  struct Release {
    Index bytes;
    void operator()(void* data) const noexcept;
  };

  std::unique_ptr<void, Release> data_{nullptr, {0}};
};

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

/// An array that is not initialised, so that pages which stay unused cost nothing. The count of
/// rows is a double because it may not fit an integer until `require_memory` has passed it.
template <class Array>
Array allocate(double rows, Index columns, std::string_view what, std::string_view advice) {
  constexpr Index entry = sizeof(typename Array::Scalar);
  require_memory(rows * static_cast<double>(columns) * entry, what, advice);
  Array array(static_cast<Index>(rows), columns);
  prefer_large_pages(array.data(), array.size() * entry);
  return array;
}

/// A working copy of points.
inline Matrix allocate_points(Index rows, Index columns) {
  return allocate<Matrix>(static_cast<double>(rows), columns, "a working copy of the points",
                          "use a larger step or fewer trajectories");
}

}  // namespace trajkit
