#pragma once

#include <array>
#include <charconv>
#include <string>

namespace trajkit {

/// A number for a message: to that many significant digits, or the shortest text that is exact.
inline std::string text(double value, int digits = 0) {
  std::array<char, 32> buffer{};
  char* first = buffer.data();
  char* last = first + buffer.size();
  return {first, digits > 0
                     ? std::to_chars(first, last, value, std::chars_format::general, digits).ptr
                     : std::to_chars(first, last, value).ptr};
}

}  // namespace trajkit
