#include "kernels/two_view.hpp"

namespace trajkit::kernels {
namespace {

using Words = Word __attribute__((vector_size(vector_bytes)));

/// The least few of some values, each with its number in its lowest bits. The bits of floats that
/// are not negative sort as the floats do, with NaN last.
template <int Count, int Bits>
struct Least {
  Ints keys[Count];

  Least() {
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
void gather_nearest(Views shuffled, const Draw& draw, Index pair, Step* sample) {
  const Step seed = load_step(shuffled, draw.first, pair);
  Least<Size, number_bits> nearest;
  for (Index track = draw.first; track < draw.last; ++track) {
    const Step s = load_step(shuffled, track, pair);
    const Offset apart{s.x - seed.x, s.y - seed.y};
    const Offset drift{s.u - seed.u - apart.x, s.v - seed.v - apart.y};
    nearest.add(apart.square() + (draw.step_weight * drift.square()), track - draw.first);
  }
  const Index pairs = shuffled.pairs;
  for (Index i = 0; i < draw.size; ++i) {
    const Ints numbers = nearest.number(i);
    float fields[pair_weight][float_lanes];
    for (Index lane = 0; lane < float_lanes; ++lane) {
      const float* at =
          shuffled.data + ((draw.first + numbers[lane]) * field_count * pairs) + pair + lane;
      for (Index field = 0; field < pair_weight; ++field) fields[field][lane] = at[field * pairs];
    }
    sample[i] = {load<Floats>(fields[from_x]), load<Floats>(fields[from_y]),
                 load<Floats>(fields[to_x]), load<Floats>(fields[to_y]), Floats{} + 1};
  }
}

void propose(Views shuffled, Geometry geometry, const Draw& draw, float* hypothesis) {
  for (Index pair = 0; pair < shuffled.pairs; pair += float_lanes) {
    Step sample[largest_sample];
    if (draw.size <= largest_sample / 2) {
      gather_nearest<largest_sample / 2>(shuffled, draw, pair, sample);
    } else {
      gather_nearest<largest_sample>(shuffled, draw, pair, sample);
    }
    const auto steps = [&](Index i) { return sample[i]; };
    const Rows<float> rows{hypothesis + pair, shuffled.pairs};
    const AffineFit affine(draw.size, steps);
    if (geometry == Geometry::affine) {
      affine.write(rows, 0);
    } else if (geometry == Geometry::homography) {
      ProjectiveFit(affine, draw.size, steps).write_homography(rows, 0);
    } else {
      ProjectiveFit(affine, draw.size, steps).write_fundamental(rows, 0);
    }
  }
}

template <class Square>
float prefer_by(Views track, const float* set, Word* words, const Square& square) {
  Floats logs{}, weights{};
  for (Index pair = 0; pair < track.pairs; pair += float_lanes) {
    const Step step = load_step(track, 0, pair);
    Least<preferred, 5> best;
    for (Index i = 0; i < set_size; ++i)
      best.add(square({set + (i * hypothesis_rows * track.pairs) + pair, track.pairs}, step), i);
    Words bits{};
    for (Index place = 0; place < preferred; ++place)
      bits |= (Words{} + 1) << reinterpret_cast<Words>(best.number(place));
    store(words + pair, step.weight > 0 ? bits : Words{});
    logs += step.weight * rough_log<Floats, Ints>(reinterpret_cast<Floats>(best.keys[1]));
    weights += step.weight;
  }
  const Four sums = sum_each(logs, weights, logs, weights);
  return sums[0] / (sums[1] + 1e-12F);
}

float prefer(Views track, Geometry geometry, const float* set, Word* words) {
  if (geometry == Geometry::affine) {
    return prefer_by(track, set, words, [](Rows<const float> rows, const Step& step) {
      return off_affine_map(rows, 0, step).square();
    });
  }
  if (geometry == Geometry::homography) {
    return prefer_by(track, set, words, [](Rows<const float> rows, const Step& step) {
      return off_projective_map(rows, 0, step).square();
    });
  }
  return prefer_by(track, set, words, [](Rows<const float> rows, const Step& step) {
    return square_off_epipolar_line(rows, 0, step);
  });
}

Words count_bits(Words bits) {
  bits -= (bits >> 1) & 0x55555555;
  bits = (bits & 0x33333333) + ((bits >> 2) & 0x33333333);
  bits = (bits + (bits >> 4)) & 0x0f0f0f0f;
  bits += bits >> 8;
  return (bits + (bits >> 16)) & 0x3f;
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

/// Harley and Seal's count: carry-save adders leave one word in sixteen to be counted.
void affinities(Preferences shape, const Word* words, const Word* table, Index stride,
                Index columns, float* out) {
  const Index count = shape.sets * shape.pairs;
  const auto as_floats = [](Words counts) {
    return __builtin_convertvector(reinterpret_cast<Ints>(counts), Floats);
  };
  for (Index column = 0; column < columns; column += float_lanes) {
    Words ones{}, twos{}, fours{}, eights{}, total{};
    const auto both = [&](Index i) { return load<Words>(table + (i * stride) + column) & words[i]; };
    const auto two = [&](Index i) { return add_bits(ones, both(i), both(i + 1)); };
    const auto four = [&](Index i) {
      const Words first = two(i), second = two(i + 2);
      return add_bits(twos, first, second);
    };
    const auto eight = [&](Index i) {
      const Words first = four(i), second = four(i + 4);
      return add_bits(fours, first, second);
    };
    for (Index i = 0; i < count; i += lane_block) {
      const Words first = eight(i), second = eight(i + 8);
      total += count_bits(add_bits(eights, first, second));
    }
    total = (16 * total) + (8 * count_bits(eights)) + (4 * count_bits(fours)) +
            (2 * count_bits(twos)) + count_bits(ones);
    // One pair more than saw both tracks, so that a chance agreement in few counts for less.
    Words pairs = Words{} + 1;
    for (Index i = 0; i * set_size < shape.pairs; ++i) pairs += count_bits(both(count + i));
    const Floats share =
        as_floats(total) / (as_floats(pairs) * static_cast<float>(preferred * shape.sets));
    store(out + column, (share * share) * (share * share));
  }
}

void pool(const float* matrix, Index columns, const Index* rows, Index size, float* sum, float* most) {
  for (Index column = 0; column < columns; column += float_lanes) {
    Floats total{};
    Ints keys{};
    for (Index i = 0; i < size; ++i) {
      const auto values = load<Floats>(matrix + (rows[i] * columns) + column);
      total += values;
      keys = max(keys, (reinterpret_cast<Ints>(values) & -(1 << number_bits)) | static_cast<int>(rows[i]));
    }
    store(sum + column, total);
    store(most + column, keys);
  }
}

}  // namespace

extern const PreferenceKernels TRAJKIT_KERNEL(preferences){propose, prefer, affinities, pool};

}  // namespace trajkit::kernels
