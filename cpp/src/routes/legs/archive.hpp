#pragma once

// Writes and reads plain values one after another. The same function, `visit(archive, value)`,
// lists the fields of a struct for both.

#include <array>
#include <cmath>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/text.hpp"
#include "trajkit/arrays.hpp"

namespace trajkit::legs {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are stored as they are");

class Archive {
 public:
  /// For writing.
  Archive() = default;
  /// For reading. `damaged` begins the message of an error.
  Archive(std::string_view bytes, std::string damaged)
      : unread_(bytes), damaged_(std::move(damaged)), is_reading_(true) {}

  [[nodiscard]] bool is_reading() const { return is_reading_; }
  [[nodiscard]] bool is_at_end() const { return unread_.empty(); }
  [[nodiscard]] const std::string& written() const { return written_; }

  void check(bool holds, const char* cause) const { require(holds, damaged_, cause); }

  template <class... Values>
  void operator()(Values&... values) {
    (one(values), ...);
  }

 private:
  void bytes(void* data, std::size_t size) {
    if (size == 0) return;
    if (!is_reading_) {
      written_.append(static_cast<const char*>(data), size);
      return;
    }
    check(size <= unread_.size(), "a value runs past its end");
    std::memcpy(data, unread_.data(), size);
    unread_.remove_prefix(size);
  }

  /// A count of entries, each of which takes at least that many bytes.
  Index count(Index own, Index entry) {
    one(own);
    check(!is_reading_ || (own >= 0 && own <= static_cast<Index>(unread_.size()) / entry),
          "a count is out of range");
    return own;
  }

  template <class T>
  void one(T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      char byte = value ? 1 : 0;
      bytes(&byte, 1);
      value = byte != 0;
    } else if constexpr (std::is_arithmetic_v<T>) {
      bytes(&value, sizeof value);
    } else if constexpr (std::is_base_of_v<Eigen::EigenBase<T>, T>) {
      constexpr Index entry = sizeof(typename T::Scalar);
      if constexpr (T::SizeAtCompileTime == Eigen::Dynamic) {
        Index columns = value.cols();
        one(columns);
        check(columns >= 0 && columns <= 1 << 20 &&
                  (T::ColsAtCompileTime == Eigen::Dynamic || columns == T::ColsAtCompileTime),
              "an array has the wrong shape");
        value.resize(count(value.rows(), entry * std::max<Index>(columns, 1)), columns);
      }
      bytes(value.data(), entry * value.size());
    } else {
      visit(*this, value);
    }
  }

  void one(std::string& text) {
    text.resize(count(static_cast<Index>(text.size()), 1));
    bytes(text.data(), text.size());
  }

  template <class T>
  void one(std::vector<T>& values) {
    // Grown as it is read, so that a false count cannot claim much memory.
    const Index size = count(static_cast<Index>(values.size()), sizeof(Index));
    for (Index i = 0; i < size; ++i) one(is_reading_ ? values.emplace_back() : values[i]);
  }

  template <class T, std::size_t size>
  void one(std::array<T, size>& values) {
    for (T& value : values) one(value);
  }

  template <class T>
  void one(std::optional<T>& value) {
    bool is_set = value.has_value();
    one(is_set);
    if (is_set) one(value ? *value : value.emplace());
  }

  std::string written_;
  std::string_view unread_;
  std::string damaged_;
  bool is_reading_ = false;
};

}  // namespace trajkit::legs
