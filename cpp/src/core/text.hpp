#pragma once

#include <array>
#include <charconv>
#include <stdexcept>
#include <string>
#include <type_traits>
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

/// The parts in a row: strings, and numbers as their shortest exact text.
template <class... Parts>
std::string message(const Parts&... parts) {
  std::string whole;
  const auto append = [&](const auto& part) {
    using Part = std::decay_t<decltype(part)>;
    if constexpr (std::is_floating_point_v<Part>) {
      whole += text(part);
    } else if constexpr (std::is_integral_v<Part>) {
      whole += std::to_string(part);
    } else {
      whole += part;
    }
  };
  (append(parts), ...);
  return whole;
}

/// Throws unless it holds. Only then is the message put together.
template <class Error = std::invalid_argument, class... Parts>
void require(bool holds, const Parts&... parts) {
  if (!holds) throw Error(message(parts...));
}

}  // namespace trajkit
