#pragma once

#include <cstdio>
#include <exception>
#include <initializer_list>
#include <stdexcept>
#include <string>

inline void expect(bool holds, const std::string& claim) {
  if (!holds) throw std::runtime_error("untrue: " + claim);
}

/// Whether `call` throws an `Error` with `words` in its message.
template <class Error, class Call>
bool throws(const std::string& words, const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return std::string(error.what()).find(words) != std::string::npos;
  }
  return false;
}

/// Returns the exit status.
inline int run_tests(std::initializer_list<void (*)()> tests) {
  int failures = 0;
  for (const auto test : tests) {
    try {
      test();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s\n", error.what());
      ++failures;
    }
  }
  return failures == 0 ? 0 : 1;
}
