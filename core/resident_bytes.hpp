#pragma once

#include <cstddef>
#include <cstdint>
#include <ranges>

namespace loam {

// How much of this memory the system has really provided. Room that was reserved and never used takes none.
std::uint64_t resident_bytes_at(const void* memory, std::size_t bytes);

// The same for all the room of some vectors.
template <std::ranges::contiguous_range... Vectors>
std::uint64_t resident_bytes_of(const Vectors&... vectors) {
  return (
      resident_bytes_at(vectors.data(), vectors.capacity() * sizeof(std::ranges::range_value_t<Vectors>)) +
      ...);
}

}  // namespace loam
