#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

namespace trajkit::index {

/// A monotone priority queue: no key is below the last one taken. Keys within about a tenth of each
/// other share a bucket and come out together, which spares a heap's comparisons and lets their
/// memory be prefetched. `Entry` has the members `key` and `next`.
template <class Entry>
class BucketQueue {
 public:
  /// Keys are told apart from 2^-48 to 2^16 times `scale`.
  explicit BucketQueue(double scale) : per_scale_(1 / scale) {
    firsts_.fill(none);
    entries_.reserve(1024);
  }

  void push(Entry entry) {
    std::uint32_t& first = firsts_[std::max(bucket_of(entry.key), lowest_)];
    entry.next = first;
    if (free_ == none) {
      first = static_cast<std::uint32_t>(entries_.size());
      entries_.push_back(entry);
    } else {
      first = std::exchange(free_, entries_[free_].next);
      entries_[first] = entry;
    }
  }

  /// Moves up to `count` of the lowest to `batch`, and returns how many; 0 if all are above
  /// `limit`.
  std::size_t take(double limit, Entry* batch, std::size_t count) {
    const int last = bucket_of(limit);
    while (lowest_ < last && firsts_[lowest_] == none) ++lowest_;
    std::size_t taken = 0;
    std::uint32_t& first = firsts_[lowest_];
    while (lowest_ <= last && first != none && taken < count) {
      batch[taken] = entries_[first];
      entries_[first].next = std::exchange(free_, first);
      first = batch[taken++].next;
    }
    return taken;
  }

 private:
  static constexpr std::uint32_t none = 0xffffffff;
  static constexpr int fraction_bits = 3;
  static constexpr int buckets = (64 << fraction_bits) + 1;

  [[nodiscard]] int bucket_of(double key) const {
    const double scaled = std::min(std::max(0x1p-48, key * per_scale_), 0x1p16);
    std::uint64_t bits = 0;
    std::memcpy(&bits, &scaled, sizeof bits);
    return static_cast<int>(bits >> (52 - fraction_bits)) - ((1023 - 48) << fraction_bits);
  }

  double per_scale_;
  int lowest_ = 0;
  std::uint32_t free_ = none;
  std::array<std::uint32_t, buckets> firsts_;
  std::vector<Entry> entries_;
};

}  // namespace trajkit::index
