#include "core/hash.hpp"

#include <fmt/format.h>
// The state's size is known only if the code is compiled in: a shared library's may have another size.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/float_mode.hpp"

namespace loam {

struct Digest::State : XXH3_state_t {};

Digest::Digest() : state_(std::make_unique<State>()) { XXH3_128bits_reset(state_.get()); }
Digest::Digest(Digest&&) noexcept = default;
Digest& Digest::operator=(Digest&&) noexcept = default;
Digest::~Digest() = default;

void Digest::add(std::string_view bytes) { XXH3_128bits_update(state_.get(), bytes.data(), bytes.size()); }

std::string Digest::text() const {
  const XXH128_hash_t digest = XXH3_128bits_digest(state_.get());
  return fmt::format("{:016x}{:016x}", digest.high64, digest.low64);
}

std::string hash_fields(FunctionRef<void(FieldWriter&)> write) {
  const DefaultFloatMode mode;
  Digest digest;
  FieldWriter writer([&](std::span<const std::uint8_t> bytes) {
    digest.add({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  });
  write(writer);
  writer.flush();
  return digest.text();
}

std::uint64_t hash_text(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

}  // namespace loam
