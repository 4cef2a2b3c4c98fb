#include "core/hash.hpp"

#include <fmt/core.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

namespace loam {

std::string hash_fields(FunctionRef<void(FieldWriter&)> write) {
  XXH3_state_t state;
  XXH3_128bits_reset(&state);
  FieldWriter writer(
      [&](std::span<const std::uint8_t> bytes) { XXH3_128bits_update(&state, bytes.data(), bytes.size()); });
  write(writer);
  writer.flush();
  const XXH128_hash_t digest = XXH3_128bits_digest(&state);
  return fmt::format("{:016x}{:016x}", digest.high64, digest.low64);
}

std::uint64_t hash_text(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

}  // namespace loam
