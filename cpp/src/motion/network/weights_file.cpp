// A weights file is the signature, the version, the tensors, and a checksum of all that. See
// docs/reference/stored-formats.md.

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <system_error>

#include "core/text.hpp"
#include "trajkit/motion/model.hpp"

namespace trajkit::motion {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file's numbers are little-endian");
constexpr std::string_view signature = "trajkit.net\n";
constexpr std::uint32_t version = 2;
// Several times what the networks take.
constexpr std::size_t max_file_bytes = 5'000'000;

struct LayerShape {
  const char* name;
  std::uint32_t outputs, inputs;
};

// Version 1 names nothing. It holds the cosines, and then the weights and biases of these.
constexpr std::array<LayerShape, 8> version_1_layers{{{"convolutions.0", 32, 27},
                                                      {"convolutions.1", 32, 32},
                                                      {"hidden.0", 192, 256},
                                                      {"hidden.1", 192, 96},
                                                      {"feature", 64, 96},
                                                      {"estimator.0", 192, 64},
                                                      {"estimator.1", 192, 192},
                                                      {"coefficients", 256, 192}}};

/// FNV-1a in 64 bits.
std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

/// Removes that many bytes from the start of `rest`.
std::string_view take(std::string_view& rest, std::uint64_t size) {
  require(size <= rest.size(), "it is truncated or damaged");
  const std::string_view taken = rest.substr(0, size);
  rest.remove_prefix(size);
  return taken;
}

template <class T = std::uint32_t>
T take_number(std::string_view& rest) {
  T value{};
  const std::string_view bytes = take(rest, sizeof value);
  std::memcpy(&value, bytes.data(), bytes.size());
  return value;
}

FloatMatrix take_tensor(std::string_view& rest, std::uint64_t rows, std::uint64_t columns) {
  require(rows > 0 && columns > 0 && rows * columns < max_file_bytes, "it is damaged");
  const std::string_view values = take(rest, rows * columns * sizeof(float));
  FloatMatrix tensor(rows, columns);
  std::memcpy(tensor.data(), values.data(), values.size());
  return tensor;
}

/// One byte more than the largest file at most.
std::string read_start(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(path, ignored);
  require(!is_directory(status), "it is a folder, not a weights file");
  require(!is_other(status), "it is a pipe or a device, not a weights file");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::invalid_argument(std::generic_category().message(errno));
  std::string bytes(max_file_bytes + 1, '\0');
  file.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  bytes.resize(file.gcount());
  return bytes;
}

}  // namespace

Model Model::parse(std::string_view bytes) {
  require(bytes.substr(0, signature.size()) == signature.substr(0, bytes.size()),
          "it is not a trajkit weights file");
  std::string_view rest = bytes;
  take(rest, signature.size());
  const auto found = take_number(rest);
  require(found <= version, "it has format version ", found,
          ", which is newer than this trajkit reads (", version, "); upgrade trajkit");
  Tensors tensors;
  if (found == 1) {
    tensors["cosines"] = take_tensor(rest, 4, 32);
    for (const auto& [name, outputs, inputs] : version_1_layers) {
      tensors[std::string(name) + ".weight"] = take_tensor(rest, outputs, inputs);
      tensors[std::string(name) + ".bias"] = take_tensor(rest, 1, outputs);
    }
  } else {
    for (auto left = take_number(rest); left > 0; --left) {
      const std::string name(take(rest, take_number(rest)));
      const auto rows = take_number(rest);
      tensors[name] = take_tensor(rest, rows, take_number(rest));
    }
  }
  const std::uint64_t sum = checksum(bytes.substr(0, bytes.size() - rest.size()));
  require(take_number<std::uint64_t>(rest) == sum && rest.empty(),
          "it is damaged: its content does not match its checksum");
  return Model(std::move(tensors));
}

Model Model::load(const std::filesystem::path& path) {
  try {
    return parse(read_start(path));
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(path.string() + ": " + error.what());
  }
}

std::string Model::bytes() const {
  std::string bytes(signature);
  const auto append = [&](const auto* data, std::size_t count) {
    bytes.append(reinterpret_cast<const char*>(data), count * sizeof *data);
  };
  const auto append_number = [&](std::uint32_t number) { append(&number, 1); };
  append_number(version);
  append_number(tensors().size());
  for (const auto& [name, tensor] : tensors()) {
    append_number(name.size());
    bytes += name;
    append_number(tensor.rows());
    append_number(tensor.cols());
    append(tensor.data(), tensor.size());
  }
  const std::uint64_t sum = checksum(bytes);
  append(&sum, 1);
  return bytes;
}

}  // namespace trajkit::motion
