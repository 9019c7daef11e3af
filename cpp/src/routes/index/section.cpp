#include "routes/index/section.hpp"

#include <array>
#include <cstring>
#include <stdexcept>

namespace trajkit::index {
namespace {

/// One to one in either argument. After one round alone, the top bit would always change the same
/// two.
std::uint64_t mix(std::uint64_t sum, std::uint64_t word) {
  sum ^= word;
  for (int round = 0; round < 2; ++round) {
    sum *= 0x9e3779b97f4a7c15;
    sum ^= sum >> 29;
  }
  return sum;
}

}  // namespace

// Eight sums side by side, so that none waits for another's multiplications.
std::uint64_t checksum(std::string_view bytes, std::uint64_t seed) {
  using Words = std::array<std::uint64_t, 8>;
  Words sums{1, 2, 3, 4, 5, 6, 7, 8};
  const auto add = [&](const char* from, std::size_t count) {
    Words words{};
    std::memcpy(words.data(), from, count);
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = mix(sums[i], words[i]);
  };
  std::size_t at = 0;
  for (; at + sizeof(Words) <= bytes.size(); at += sizeof(Words)) {
    add(bytes.data() + at, sizeof(Words));
  }
  if (at < bytes.size()) add(bytes.data() + at, bytes.size() - at);
  for (const std::uint64_t sum : sums) seed = mix(seed, sum);
  return seed;
}

void throw_damaged(const std::string& file, const std::string& cause) {
  throw std::invalid_argument(file + " is damaged: " + cause +
                              "; copy it again, or build the index anew");
}

void Pages::check_page(std::uint64_t page) const {
  if (checksum(bytes_.substr(page * page_bytes, page_bytes), first_seed_ + page) != sums_[page]) {
    throw_damaged(file_, "a page does not match its checksum");
  }
  verified_[page].store(true, std::memory_order_relaxed);
}

}  // namespace trajkit::index
