#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/field_io.hpp"
#include "core/function_ref.hpp"

namespace loam {

// XXH3-128 with seed 0 of all that `write` writes, as 32 hex digits.
std::string hash_fields(FunctionRef<void(FieldWriter&)> write);

// The same hash of bytes that keep coming.
class Digest {
 public:
  Digest();
  Digest(Digest&&) noexcept;
  Digest& operator=(Digest&&) noexcept;
  ~Digest();

  void add(std::string_view bytes);
  // Of all so far.
  std::string text() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// XXH3-64, to turn a name into a key for draws.
std::uint64_t hash_text(std::string_view text);

}  // namespace loam
