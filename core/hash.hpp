#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/field_io.hpp"
#include "core/function_ref.hpp"

namespace loam {

// XXH3-128 with seed 0 of all that `write` writes, as 32 hex digits.
std::string hash_fields(FunctionRef<void(FieldWriter&)> write);

// XXH3-64, to turn a name into a key for draws.
std::uint64_t hash_text(std::string_view text);

}  // namespace loam
