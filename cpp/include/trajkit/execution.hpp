#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace trajkit {

// These macros change the layout of strings and vectors. Nearly every call takes an `Execution`, so
// a caller that differs from the library in them fails to link, in place of passing garbage.
#if defined(_GLIBCXX_DEBUG)
#define TRAJKIT_LAYOUT [[gnu::abi_tag("glibcxx_debug")]]
#elif defined(_GLIBCXX_USE_CXX11_ABI) && !_GLIBCXX_USE_CXX11_ABI
#define TRAJKIT_LAYOUT [[gnu::abi_tag("old_glibcxx_abi")]]
#else
#define TRAJKIT_LAYOUT
#endif

/// How a call runs. No result depends on the thread count; instruction sets differ by rounding.
struct TRAJKIT_LAYOUT Execution {
  /// 0 takes every core that the process may use, or `OMP_NUM_THREADS` if that is fewer. A call
  /// takes at most four for each core.
  int threads = 0;

  /// One of `instruction_sets()`. Empty takes the widest.
  // NOLINTNEXTLINE(readability-redundant-member-init): without it, `Execution{1}` warns.
  std::string instruction_set = {};

  /// Called on the calling thread about every 50 ms, with the stage and the share of it that is
  /// done. Throw from it to stop the call: the exception reaches the caller.
  std::function<void(std::string_view stage, double done)> on_progress = nullptr;
};

/// The kernels that this processor can run, narrowest first: "baseline", "avx2", "avx512".
std::vector<std::string> instruction_sets();

}  // namespace trajkit
