#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace loam {

// The ways in which cells of a material come and go. Moving is not among them.
enum class Source : std::uint8_t { generated, filled, reacted, decayed, dug };
inline constexpr std::array<std::string_view, 5> source_names = {"generated", "filled", "reacted", "decayed",
                                                                 "dug"};

// One material's net gain from each source. validate() holds the total against the cells.
struct Account {
  std::array<std::int64_t, source_names.size()> gains{};

  std::int64_t& operator[](Source source) { return gains[static_cast<std::size_t>(source)]; }
  std::int64_t operator[](Source source) const { return gains[static_cast<std::size_t>(source)]; }
  // Unsigned, so that a damaged account wraps and fails to balance.
  std::uint64_t total() const {
    std::uint64_t sum = 0;
    for (const std::int64_t gain : gains) sum += gain;
    return sum;
  }

  friend bool operator==(const Account&, const Account&) = default;
};

}  // namespace loam
