#include "motion/geometry/kernels/two_view.hpp"

namespace trajkit::kernels {
namespace {

using Words = Word __attribute__((vector_size(vector_bytes)));

/// The least few of some values, each with its number in its lowest bits. The bits of floats that
/// are not negative sort as the floats do, with NaN last.
template <int Count, int Bits>
struct SmallestKeys {
  Ints keys[Count];

  SmallestKeys() {
    for (Ints& key : keys) key = Ints{} + INT32_MAX;
  }

  void add(Floats value, Index number) {
    Ints key = (reinterpret_cast<Ints>(value) & (INT32_MAX & ~mask)) | static_cast<int>(number);
#pragma GCC unroll 12
    for (Ints& kept : keys) {
      const Ints larger = max(kept, key);
      kept = min(kept, key);
      key = larger;
    }
  }

  [[nodiscard]] Ints number(Index place) const { return keys[place] & mask; }

  static constexpr int mask = (1 << Bits) - 1;
};

template <int Size>
void gather_nearest(Correspondences shuffled, const LocalSample& local, Index pair,
                    Correspondence* sample) {
  const Correspondence seed = load_correspondence(shuffled, local.first, pair);
  SmallestKeys<Size, number_bits> nearest;
  for (Index track = local.first; track < local.last; ++track) {
    const Correspondence s = load_correspondence(shuffled, track, pair);
    const Offset apart{s.x - seed.x, s.y - seed.y};
    const Offset flow_difference{s.u - seed.u - apart.x, s.v - seed.v - apart.y};
    nearest.add(apart.square() + (local.step_weight * flow_difference.square()),
                track - local.first);
  }
  const Index pairs = shuffled.pairs;
  for (Index i = 0; i < local.size; ++i) {
    const Ints numbers = nearest.number(i);
    float fields[pair_weight][float_lanes];
    for (Index lane = 0; lane < float_lanes; ++lane) {
      const float* at =
          shuffled.data + ((local.first + numbers[lane]) * field_count * pairs) + pair + lane;
      for (Index field = 0; field < pair_weight; ++field) fields[field][lane] = at[field * pairs];
    }
    sample[i] = {load<Floats>(fields[from_x]), load<Floats>(fields[from_y]),
                 load<Floats>(fields[to_x]), load<Floats>(fields[to_y]), Floats{} + 1};
  }
}

void propose(Correspondences shuffled, Geometry geometry, const LocalSample& local,
             float* hypothesis) {
  for (Index pair = 0; pair < shuffled.pairs; pair += float_lanes) {
    Correspondence sample[largest_sample];
    if (local.size <= largest_sample / 2) {
      gather_nearest<largest_sample / 2>(shuffled, local, pair, sample);
    } else {
      gather_nearest<largest_sample>(shuffled, local, pair, sample);
    }
    const auto steps = [&](Index i) { return sample[i]; };
    const Rows<float> rows{hypothesis + pair, shuffled.pairs};
    const AffineFit affine(local.size, steps);
    if (geometry == Geometry::affine) {
      affine.write(rows, 0);
    } else if (geometry == Geometry::homography) {
      ProjectiveFit(affine, local.size, steps).write_homography(rows, 0);
    } else {
      ProjectiveFit(affine, local.size, steps).write_fundamental(rows, 0);
    }
  }
}

template <class Square>
float prefer_by(Correspondences track, const float* set, std::int32_t* numbers,
                const Square& square) {
  Floats logs{}, weights{};
  for (Index pair = 0; pair < track.pairs; pair += float_lanes) {
    const Correspondence step = load_correspondence(track, 0, pair);
    SmallestKeys<preferred, 5> best;
    for (Index i = 0; i < set_size; ++i)
      best.add(square({set + (i * hypothesis_rows * track.pairs) + pair, track.pairs}, step), i);
    for (Index place = 0; place < preferred; ++place)
      store(numbers + (place * track.pairs) + pair, best.number(place));
    logs += step.weight * fast_log2<Floats, Ints>(reinterpret_cast<Floats>(best.keys[1]));
    weights += step.weight;
  }
  const Four sums = sum_each(logs, weights, logs, weights);
  return sums[0] / (sums[1] + 1e-12F);
}

float prefer(Correspondences track, Geometry geometry, const float* set, std::int32_t* numbers) {
  if (geometry == Geometry::affine) {
    return prefer_by(track, set, numbers, [](Rows<const float> rows, const Correspondence& step) {
      return affine_error(rows, 0, step).square();
    });
  }
  if (geometry == Geometry::homography) {
    return prefer_by(track, set, numbers, [](Rows<const float> rows, const Correspondence& step) {
      return homography_error(rows, 0, step).square();
    });
  }
  return prefer_by(track, set, numbers, [](Rows<const float> rows, const Correspondence& step) {
    return squared_epipolar_distance(rows, 0, step);
  });
}

/// Adds two bits to `sum` in each place, and returns the carries.
Words add_bits(Words& sum, Words a, Words b) {
#if TRAJKIT_VECTOR_BYTES == 64 && defined(__AVX512F__)
  // The compiler takes four instructions for these two.
  const auto x = reinterpret_cast<__m512i>(sum), y = reinterpret_cast<__m512i>(a),
             z = reinterpret_cast<__m512i>(b);
  sum = reinterpret_cast<Words>(_mm512_ternarylogic_epi32(x, y, z, 0x96));
  return reinterpret_cast<Words>(_mm512_ternarylogic_epi32(x, y, z, 0xe8));
#else
  const Words either = sum ^ a, carry = (sum & a) | (either & b);
  sum = either ^ b;
  return carry;
#endif
}

/// Swaps the number of a word among eight with that of a bit in its byte.
void transpose_bits(Words* words) {
#pragma GCC unroll 3
  for (int apart = 1; apart < 8; apart *= 2) {
    const Word mask = apart == 1 ? 0x55555555 : apart == 2 ? 0x33333333 : 0x0f0f0f0f;
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      if ((i & apart) != 0) continue;
      const Words differ = ((words[i] >> apart) ^ words[i + apart]) & mask;
      words[i + apart] ^= differ;
      words[i] ^= differ << apart;
    }
  }
}

/// For each of the first bits of some words, in how many of the rows it is set. Carry-save adders,
/// after Harley and Seal, count all bits at once, with a word for each binary digit of the counts.
void count_rows(const Word* words, Index stride, BitRows rows, Index bits, Words* counts) {
  constexpr Index max_byte_count = 15 * lane_block;
  for (Index first = 0; first == 0 || first < rows.size; first += max_byte_count) {
    Words digits[8] = {};
    const auto row = [&](Index i) { return load<Words>(words + (rows.numbers[i] * stride)); };
    const auto two = [&](Index i) { return add_bits(digits[0], row(i), row(i + 1)); };
    const auto four = [&](Index i) { return add_bits(digits[1], two(i), two(i + 2)); };
    const auto eight = [&](Index i) { return add_bits(digits[2], four(i), four(i + 4)); };
    for (Index i = first; i < min(rows.size, first + max_byte_count); i += lane_block) {
      Words carry = add_bits(digits[3], eight(i), eight(i + 8));
#pragma GCC unroll 4
      for (int digit = 4; digit < 8; ++digit) carry = add_bits(digits[digit], carry, Words{});
    }
    transpose_bits(digits);
    for (Index bit = 0; bit < bits; ++bit) {
      const Words count = (digits[bit % 8] >> static_cast<int>(bit / 8 * 8)) & 0xff;
      counts[bit] = first == 0 ? count : counts[bit] + count;
    }
  }
}

void affinities(BitTable table, BitRows chosen, Index each, BitRows seen, float* out) {
  const auto as_floats = [](Words counts) {
    return __builtin_convertvector(reinterpret_cast<Ints>(counts), Floats);
  };
  for (Index first = 0; first < table.columns; first += word_block) {
    const Index bits = min(word_block, table.columns - first) / lane_block;
    for (Index lane = 0; lane < lane_block; lane += float_lanes) {
      const Word* words = table.words + (first / word_block * lane_block) + lane;
      Words common[word_block / lane_block], pairs[word_block / lane_block];
      count_rows(words, table.stride, chosen, bits, common);
      count_rows(words, table.stride, seen, bits, pairs);
      for (Index bit = 0; bit < bits; ++bit) {
        // One pair more than saw both tracks, so that a chance agreement in few counts for less.
        const Floats share =
            as_floats(common[bit]) / (as_floats(pairs[bit] + 1) * static_cast<float>(each));
        store(out + first + (bit * lane_block) + lane, (share * share) * (share * share));
      }
    }
  }
}

template <int Vectors>
void pool_some(const float* matrix, Index stride, const Index* rows, Index size, float* sum,
               float* largest) {
  Floats totals[Vectors] = {};
  Ints keys[Vectors] = {};
  for (Index i = 0; i < size; ++i) {
#pragma GCC unroll 4
    for (Index j = 0; j < Vectors; ++j) {
      const auto values = load<Floats>(matrix + (rows[i] * stride) + (j * float_lanes));
      totals[j] += values;
      keys[j] = max(keys[j], (reinterpret_cast<Ints>(values) & -(1 << number_bits)) |
                                 static_cast<int>(rows[i]));
    }
  }
  for (Index j = 0; j < Vectors; ++j) {
    store(sum + (j * float_lanes), totals[j]);
    store(largest + (j * float_lanes), keys[j]);
  }
}

void pool(const float* matrix, Index columns, const Index* rows, Index size, float* sum,
          float* largest) {
  Index first = 0;
  for (; first + (4 * float_lanes) <= columns; first += 4 * float_lanes)
    pool_some<4>(matrix + first, columns, rows, size, sum + first, largest + first);
  for (; first < columns; first += float_lanes)
    pool_some<1>(matrix + first, columns, rows, size, sum + first, largest + first);
}

}  // namespace

const PreferenceKernels PreferenceKernels::TRAJKIT_INSTRUCTION_SET{
    kernels::propose, kernels::prefer, kernels::affinities, kernels::pool};

}  // namespace trajkit::kernels
