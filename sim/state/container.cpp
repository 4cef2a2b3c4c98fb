#include "sim/state/container.hpp"

#include <fmt/format.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <new>
#include <sstream>
#include <vector>

#include "core/atomic_file.hpp"
#include "core/hash.hpp"
#include "loam/error.hpp"

namespace loam::checkpoint {
namespace {

namespace fs = std::filesystem;
using Bytes = std::span<const std::uint8_t>;

// As in PNG, the odd bytes show up a transfer that took the file for text.
constexpr std::uint64_t signature = 0x894c4f414d0d0a1a;  // 89 "LOAM" CR LF 1a
constexpr std::size_t checksum_digits = 32;
constexpr std::uint64_t header_size = 8 + 4 + 8 + 4 + checksum_digits;
constexpr int fastest_level = 1;
constexpr int largest_window_log = 23;

std::size_t read_some(std::istream& file, std::span<std::uint8_t> room) {
  file.read(reinterpret_cast<char*>(room.data()), static_cast<std::streamsize>(room.size()));
  return file.gcount();
}

void compress(FunctionRef<void(FieldWriter&)> write, FunctionRef<void(Bytes)> emit) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!zstd) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_compressionLevel, fastest_level);
  std::vector<std::uint8_t> packed(ZSTD_CStreamOutSize());
  const auto feed = [&](Bytes plain, ZSTD_EndDirective directive) {
    ZSTD_inBuffer in{plain.data(), plain.size(), 0};
    for (bool done = false; !done;) {
      ZSTD_outBuffer out{packed.data(), packed.size(), 0};
      const std::size_t pending = ZSTD_compressStream2(zstd.get(), &out, &in, directive);
      if (ZSTD_isError(pending) != 0) throw std::runtime_error(ZSTD_getErrorName(pending));
      emit(Bytes(packed).first(out.pos));
      done = directive == ZSTD_e_end ? pending == 0 : in.pos == in.size;
    }
  };
  FieldWriter fields([&](Bytes plain) { feed(plain, ZSTD_e_continue); });
  write(fields);
  fields.flush();
  feed({}, ZSTD_e_end);
}

void decompress(std::istream& file, FunctionRef<void(FieldReader&)> read) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!zstd) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(zstd.get(), ZSTD_d_windowLogMax, largest_window_log);
  std::vector<std::uint8_t> packed(ZSTD_DStreamInSize());
  ZSTD_inBuffer in{packed.data(), 0, 0};
  FieldReader fields([&](std::span<std::uint8_t> room) {
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    do {
      if (in.pos == in.size) in = {packed.data(), read_some(file, packed), 0};
      const std::size_t result = ZSTD_decompressStream(zstd.get(), &out, &in);
      if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw std::bad_alloc();
      if (ZSTD_isError(result) != 0) throw FieldError(ZSTD_getErrorName(result));
    } while (out.pos == 0 && in.size > 0);
    return out.pos;
  });
  read(fields);
}

std::string checksum_of_rest(std::istream& file, std::uint32_t version) {
  return hash_fields([&](FieldWriter& sum) {
    if (version > 2) sum.u32(version);  // A flipped bit would turn it into another that is read.
    std::vector<std::uint8_t> piece(1 << 16);
    while (const std::size_t size = read_some(file, piece)) sum.bytes(Bytes(piece).first(size));
  });
}

// An empty or very short file may be a checkpoint that was cut.
bool agrees_with_signature(std::istream& file) {
  std::array<std::uint8_t, sizeof signature> start{};
  const std::size_t size = read_some(file, start);
  for (std::size_t i = 0; i < size; ++i) {
    if (start[i] != static_cast<std::uint8_t>(signature >> (56 - 8 * i))) return false;
  }
  return true;
}

// Why the file cannot be read, or nothing.
std::string fault_of(std::istream& file, std::uint64_t size, std::uint32_t& version) {
  if (!agrees_with_signature(file)) return "is not a Loam checkpoint";
  if (size < header_size) return fmt::format("is cut short: it has only {} bytes", size);
  FieldReader header([&](std::span<std::uint8_t> room) { return read_some(file, room); });
  version = header.u32();
  if (version == 0) return "is damaged: its format version is 0";
  if (version > format_version) {
    return fmt::format("is from a newer Loam: it has format version {}, and this one reads up to {}", version,
                       format_version);
  }
  const std::uint64_t length = header.u64();
  if (size < length) return fmt::format("is cut short: it has {} of {} bytes", size, length);
  if (size > length) return fmt::format("is damaged: it has {} bytes and should have {}", size, length);
  const std::string checksum = header.text(checksum_digits);
  file.clear();
  file.seekg(header_size);
  return checksum == checksum_of_rest(file, version) ? "" : "is damaged: its checksum does not match";
}

void write_through(FunctionRef<void(std::uint64_t offset, Bytes)> write_at,
                   FunctionRef<void(FieldWriter&)> write) {
  std::uint64_t length = header_size;
  const std::string checksum = hash_fields([&](FieldWriter& sum) {
    sum.u32(format_version);
    compress(write, [&](Bytes packed) {
      sum.bytes(packed);
      write_at(length, packed);
      length += packed.size();
    });
  });
  FieldWriter header([&](Bytes bytes) { write_at(0, bytes); });
  header.u64(signature);
  header.u32(format_version);
  header.u64(length);
  header.text(checksum);
  header.flush();
}

void read_from(std::istream& file, std::uint64_t size, const std::string& name,
               FunctionRef<void(std::uint32_t, FieldReader&)> read) {
  try {
    std::uint32_t version = 0;
    const std::string fault = fault_of(file, size, version);
    if (!fault.empty()) throw InputError(fmt::format("{} {}", name, fault));
    file.clear();
    file.seekg(header_size);
    decompress(file, [&](FieldReader& in) { read(version, in); });
  } catch (const FieldError& cause) {
    throw InputError(fmt::format("{} is damaged: {}", name, cause.what()));
  }
}

}  // namespace

bool has_signature(const fs::path& path) {
  std::error_code unreadable;
  if (!is_regular_file(path, unreadable)) return false;  // Peeking would eat the start of a pipe.
  std::ifstream file(path, std::ios::binary);
  return agrees_with_signature(file) && file.gcount() > 0;
}

void write_container(const fs::path& path, FunctionRef<void(FieldWriter&)> write) {
  AtomicFile file(path);
  write_through([&](std::uint64_t offset, Bytes bytes) { file.write_at(offset, bytes); }, write);
  file.commit();
}

void read_container(const fs::path& path, FunctionRef<void(std::uint32_t, FieldReader&)> read) {
  std::error_code error;
  const std::uint64_t size = file_size(path, error);
  if (error) throw InputError(fmt::format("cannot read {}: {}", path.string(), error.message()));
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw InputError(
        fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(errno)));
  }
  read_from(file, size, path.string(), read);
}

std::string packed_container(FunctionRef<void(FieldWriter&)> write) {
  std::string file;
  const auto write_at = [&](std::uint64_t offset, Bytes bytes) {
    file.resize(std::max(file.size(), offset + bytes.size()));
    std::ranges::copy(bytes, file.data() + offset);
  };
  write_through(write_at, write);
  return file;
}

void unpack_container(std::string_view file, const std::string& name,
                      FunctionRef<void(std::uint32_t, FieldReader&)> read) {
  std::istringstream stream{std::string(file)};
  read_from(stream, file.size(), name, read);
}

}  // namespace loam::checkpoint
