#include "core/hash.hpp"

#include <fmt/format.h>
// The state may lie on the stack only if the code is compiled in: a shared library's may have another size.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/float_mode.hpp"

namespace loam {

std::string hash_fields(FunctionRef<void(FieldWriter&)> write) {
  const DefaultFloatMode mode;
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
