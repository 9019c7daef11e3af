#include "trajkit/motion/model.hpp"

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "core/text.hpp"
#include "motion/network/engine.hpp"

namespace trajkit::motion {
namespace {

// A weights file is the signature, the version, the parameters as floats, and a checksum of all
// that. The version fixes the layers, the inputs and the scales; see
// docs/reference/stored-formats.md.
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file's numbers are little-endian");
constexpr std::string_view signature = "trajkit.net\n";
constexpr std::uint32_t version = 1;
constexpr std::size_t header_bytes = signature.size() + sizeof version;
constexpr std::size_t checked_bytes = header_bytes + (parameter_count * sizeof(float));
constexpr std::size_t file_bytes = checked_bytes + sizeof(std::uint64_t);

/// FNV-1a in 64 bits.
std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

template <class T>
T number_at(std::string_view bytes, std::size_t offset) {
  T value{};
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

/// One byte more than a whole file at most.
std::string read_start(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(path, ignored);
  require(!is_directory(status), "it is a folder, not a weights file");
  require(!is_other(status), "it is a pipe or a device, not a weights file");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::invalid_argument(std::generic_category().message(errno));
  std::string bytes(file_bytes + 1, '\0');
  file.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  bytes.resize(file.gcount());
  return bytes;
}

}  // namespace

Model Model::parse(std::string_view bytes) {
  require(bytes.substr(0, signature.size()) == signature.substr(0, bytes.size()),
          "it is not a trajkit weights file");
  if (bytes.size() >= header_bytes) {
    const auto found = number_at<std::uint32_t>(bytes, signature.size());
    require(found <= version, "it has format version ", found,
            ", which is newer than this trajkit reads (", version, "); upgrade trajkit");
  }
  require(bytes.size() >= file_bytes, "it is truncated, with ", bytes.size(), " of ", file_bytes,
          " bytes");
  require(bytes.size() == file_bytes && number_at<std::uint64_t>(bytes, checked_bytes) ==
                                            checksum(bytes.substr(0, checked_bytes)),
          "it is damaged: its content does not match its checksum");
  std::vector<float> parameters(parameter_count);
  std::memcpy(parameters.data(), bytes.data() + header_bytes, checked_bytes - header_bytes);
  return Model(std::move(parameters));
}

Model Model::shipped() {
  // The build writes the file as a string literal.
  static constexpr char bytes[] =
#include "shipped_weights.inc"
      ;
  static const Model model = parse({bytes, sizeof bytes - 1});
  return model;
}

Model Model::load(const std::filesystem::path& path) {
  try {
    return parse(read_start(path));
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(path.string() + ": " + error.what());
  }
}

Model::Model(std::vector<float> parameters) {
  require(parameters.size() == parameter_count, "the network has ", parameter_count,
          " parameters, not ", parameters.size());
  require(Eigen::VectorXf::Map(parameters.data(), parameter_count).allFinite(),
          "some of the network's parameters are not finite");
  parameters_ = std::make_shared<const std::vector<float>>(std::move(parameters));
  engine_ = native_engine(*parameters_);
}

Model Model::on_libtorch(const std::filesystem::path& library) const {
  Model model = *this;
  model.engine_ = libtorch_engine(parameters_, library);
  return model;
}

std::string Model::bytes() const {
  std::string bytes(signature);
  const auto append = [&](const auto* data, std::size_t count) {
    bytes.append(reinterpret_cast<const char*>(data), count * sizeof *data);
  };
  append(&version, 1);
  append(parameters_->data(), parameter_count);
  const std::uint64_t sum = checksum(bytes);
  append(&sum, 1);
  return bytes;
}

}  // namespace trajkit::motion
