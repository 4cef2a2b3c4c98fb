#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "loam/settings.hpp"

namespace loam {

inline constexpr std::uint64_t never = ~std::uint64_t{0};

// The first tick from this one on in which the fill applies, or `never`.
std::uint64_t next_due(const Fill& fill, std::uint64_t tick);

// Says which fills are due. A tick costs nothing for those that are not.
class FillSchedule {
 public:
  FillSchedule(std::span<const Fill> fills, std::uint64_t first_tick);

  // Goes on to a later tick. Returns whether due() has changed.
  bool advance(std::uint64_t tick);
  // Their indices, ascending.
  std::span<const std::uint32_t> due() const { return due_; }

 private:
  // Fills that are always due together.
  struct Series {
    std::uint64_t next_tick;
    std::uint64_t every;
    std::uint64_t until;
    std::uint32_t first, end;  // In by_series_.
  };

  static bool is_later(const Series& one, const Series& other) {
    return one.next_tick != other.next_tick ? one.next_tick > other.next_tick : one.first > other.first;
  }

  std::vector<std::uint32_t> by_series_;
  std::vector<Series> heap_;
  std::vector<Series> due_series_, last_series_;
  std::vector<std::uint32_t> due_;
};

}  // namespace loam
