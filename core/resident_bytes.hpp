#pragma once

#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>

namespace loam {

// How much of this memory the system has really provided. Room that was reserved and never used takes none.
std::uint64_t resident_bytes_at(const void* memory, std::size_t bytes);

// The same for all the room of some vectors.
template <std::ranges::contiguous_range... Vectors>
std::uint64_t resident_bytes_of(const Vectors&... vectors) {
  const auto of_one = [](const auto& it) {
    const std::span room(it.data(), it.capacity());
    return resident_bytes_at(std::as_bytes(room).data(), room.size_bytes());
  };
  return (of_one(vectors) + ...);
}

}  // namespace loam
