// The input is read twice: as a model of routes, and as edits to a small one.

#include "forgery.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace forgery;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  use_routes(input);
  use_routes(forge_routes(static_cast<unsigned>(size), edits_in(input)));
  return 0;
}
