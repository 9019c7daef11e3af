#pragma once

// Files that are wrong but pass their checksums, which chance alone would never give a fuzzer.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace forgery {

enum class Change : std::uint8_t {
  set_word,    ///< 4 bytes
  set_long,    ///< 8 bytes
  add,         ///< the lowest byte of `value`, signed, to a word
  odd_float,   ///< `value` picks one, such as NaN or the largest
  odd_double,  ///< likewise
  fill,        ///< an odd float, over as many words as the upper bytes of `value` say
  count
};

struct Edit {
  /// Of an index: 0 is the header, and the sections follow. Of other files: one of 256 equal
  /// pieces.
  std::uint8_t part;
  Change change;
  /// In words of 4 bytes, and taken modulo the size of the part.
  std::uint16_t place;
  std::uint64_t value;
};

/// Any bytes are a list of edits, 12 to each.
std::vector<Edit> edits_in(std::string_view bytes);

/// One of several small indexes, which `kind` picks, with those edits.
std::string forge_index(unsigned kind, const std::vector<Edit>& edits);
std::string forge_weights(const std::vector<Edit>& edits);
/// A model with found places if `kind` is even, and else with given ones.
std::string forge_routes(unsigned kind, const std::vector<Edit>& edits);

// These open the content of a file and call all that uses it. They return whether nothing was
// refused. Anything but a refusal is a fault: another exception, a crash or a hang.
bool use_index(std::string_view bytes);
bool use_weights(std::string_view bytes);
bool use_routes(std::string_view bytes);

}  // namespace forgery
