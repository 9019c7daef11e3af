#pragma once

// Vectors of TRAJKIT_VECTOR_BYTES bytes. Everything has internal linkage; see kernel.hpp.

#ifdef __AVX__
#include <immintrin.h>
#endif

#include "core/kernel.hpp"

namespace trajkit::kernels {
namespace {

constexpr int vector_bytes = TRAJKIT_VECTOR_BYTES;
constexpr Index double_lanes = vector_bytes / 8;
constexpr Index float_lanes = vector_bytes / 4;
static_assert(float_lanes <= padding);

using Doubles = double __attribute__((vector_size(vector_bytes)));
using Floats = float __attribute__((vector_size(vector_bytes)));
using HalfFloats = float __attribute__((vector_size(vector_bytes / 2)));
/// What comparing doubles gives: -1 where true and 0 where false.
using Flags = decltype(Doubles{} < Doubles{});
using Ints = std::int32_t __attribute__((vector_size(vector_bytes)));

constexpr double infinity = __builtin_inf();

template <class V, class T>
V load(const T* from) {
  V value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class V, class T>
void store(T* to, V value) {
  __builtin_memcpy(to, &value, sizeof value);
}

inline Doubles load(const double* from) { return load<Doubles>(from); }

inline void store_as_floats(float* to, Doubles value) {
  store(to, __builtin_convertvector(value, HalfFloats));
}

template <class V = Doubles>
V load(Table table, int row, Index column) {
  return load<V>(table.data + (row * table.stride) + column);
}

/// start, start + 1, ...
inline Doubles count_from(Index start) {
  static constexpr double ramp[] = {0, 1, 2, 3, 4, 5, 6, 7};
  return load(ramp) + static_cast<double>(start);
}

template <class V>
V min(V a, V b) {
  return a < b ? a : b;
}

template <class V>
V max(V a, V b) {
  return a > b ? a : b;
}

template <class V>
V abs(V a) {
  return max(a, -a);
}

inline Doubles sqrt(Doubles a) {
  Doubles root{};
  for (Index lane = 0; lane < double_lanes; ++lane) root[lane] = __builtin_sqrt(a[lane]);
  return root;
}

/// Adds half to half until two lanes are left.
inline double sum_lanes(Doubles a) {
  using Two = double __attribute__((vector_size(16)));
  Two pairs[double_lanes / 2];
  __builtin_memcpy(pairs, &a, sizeof a);
  for (Index half = double_lanes / 4; half > 0; half /= 2) {
    for (Index i = 0; i < half; ++i) pairs[i] += pairs[i + half];
  }
  return pairs[0][0] + pairs[0][1];
}

/// Of any vector of floats.
template <class V>
V sqrt(V a) {
  V root{};
  for (unsigned lane = 0; lane < sizeof a / 4; ++lane) root[lane] = __builtin_sqrtf(a[lane]);
  return root;
}

/// Of floats, or of integers as wide.
template <class T, class V>
T least_lane(V values) {
  using Quarter [[gnu::vector_size(16)]] = T;
  Quarter parts[float_lanes / 4];
  __builtin_memcpy(parts, &values, sizeof values);
  for (Index i = 1; i < float_lanes / 4; ++i) parts[0] = min(parts[0], parts[i]);
  return min(min(parts[0][0], parts[0][1]), min(parts[0][2], parts[0][3]));
}

using Four = float __attribute__((vector_size(16)));

// In each four lanes, those four of a (0 to 3) and b (4 to 7). One instruction on x86.
#define TRAJKIT_PICK(first, i) ((first) + ((i) % 4) + ((i) / 4 * float_lanes))
#define TRAJKIT_PICK_FOUR(first, i, j, k, l) \
  TRAJKIT_PICK(first, i), TRAJKIT_PICK(first, j), TRAJKIT_PICK(first, k), TRAJKIT_PICK(first, l)
#if TRAJKIT_VECTOR_BYTES == 16
#define TRAJKIT_PICKS(...) TRAJKIT_PICK_FOUR(0, __VA_ARGS__)
#elif TRAJKIT_VECTOR_BYTES == 32
#define TRAJKIT_PICKS(...) TRAJKIT_PICK_FOUR(0, __VA_ARGS__), TRAJKIT_PICK_FOUR(4, __VA_ARGS__)
#else
#define TRAJKIT_PICKS(...)                                              \
  TRAJKIT_PICK_FOUR(0, __VA_ARGS__), TRAJKIT_PICK_FOUR(4, __VA_ARGS__), \
      TRAJKIT_PICK_FOUR(8, __VA_ARGS__), TRAJKIT_PICK_FOUR(12, __VA_ARGS__)
#endif

template <int I, int J, int K, int L>
Floats pick(Floats a, Floats b) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, TRAJKIT_PICKS(I, J, K, L));
#else
  return __builtin_shuffle(a, b, Ints{TRAJKIT_PICKS(I, J, K, L)});
#endif
}

/// The sums of the lanes of four vectors, for little more than the cost of one.
inline Four sum_each(Floats a, Floats b, Floats c, Floats d) {
  const auto fold = [](Floats x, Floats y) {
    return pick<0, 2, 4, 6>(x, y) + pick<1, 3, 5, 7>(x, y);
  };
  const Floats all = fold(fold(a, b), fold(c, d));
  Four parts[float_lanes / 4];
  __builtin_memcpy(parts, &all, sizeof all);
  for (Index half = float_lanes / 8; half > 0; half /= 2) {
    for (Index i = 0; i < half; ++i) parts[i] += parts[i + half];
  }
  return parts[0];
}

/// By bits, since SSE2 cannot compare 64-bit integers, which `flags ? yes : no` would ask for.
inline Doubles choose(Flags flags, Doubles yes, Doubles no) {
  return reinterpret_cast<Doubles>((flags & reinterpret_cast<Flags>(yes)) |
                                   (~flags & reinterpret_cast<Flags>(no)));
}

/// A bit for each negative lane of `Flags` or `Ints`. Vector extensions have no word for this.
template <class V>
unsigned lane_bits(V flags) {
  constexpr Index lanes = vector_bytes / sizeof flags[0];
#if TRAJKIT_VECTOR_BYTES == 64 && defined(__AVX512DQ__)
  const auto bits = reinterpret_cast<__m512i>(flags);
  return lanes == double_lanes ? _mm512_movepi64_mask(bits) : _mm512_movepi32_mask(bits);
#elif TRAJKIT_VECTOR_BYTES == 32 && defined(__AVX__)
  return lanes == double_lanes ? _mm256_movemask_pd(reinterpret_cast<__m256d>(flags))
                               : _mm256_movemask_ps(reinterpret_cast<__m256>(flags));
#else
  unsigned bits = 0;
  for (Index lane = 0; lane < lanes; ++lane) bits |= (flags[lane] < 0 ? 1U : 0U) << lane;
  return bits;
#endif
}

}  // namespace
}  // namespace trajkit::kernels
